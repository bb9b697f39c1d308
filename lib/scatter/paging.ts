import { isCurrent, type ClusterCoverage, type Coverage } from '@/lib/api/coverage';
import { isWhole, shardsOf, type Share } from '@/lib/kube/share';
import { compareKeys, type SortKey } from '@/lib/query/order';
import { sumOf } from './aggregate';
import { mergeRuns, type MergedPage, type Run, type Span } from './runs';
import type { ShardResults } from './shard-results';

export type Spans = (shard: number) => Span;

/** Asks each shard for its span. */
export type AskRuns<Part> = (spans: Spans) => Promise<ShardResults<Part>>;

interface Page {
  offset: number;
  limit: number;
}

/** The lowest and highest position at which the page can begin in one part. */
interface Bounds {
  low: number;
  high: number;
}

/** Rows taken on each side of a page, so that changes between two requests do not spoil it. */
const MARGIN = 50;

/** Sending this many extra rows is quicker than another round of requests. */
const NEAR_ENOUGH = 250;

/** Each round narrows the bounds to about a fortieth, so a million rows take two or three. */
const SAMPLES = 100;
const MOST_ROUNDS = 6;
const MOST_ATTEMPTS = 3;

/** One page of the merged order. However deep it is, no shard sends much more than a page. */
export async function readPage<Item, Part extends { run: Run<Item> }>(
  share: Share,
  ask: AskRuns<Part>,
  page: Page,
): Promise<MergedPage<Item> & { results: ShardResults<Part> }> {
  for (let attempt = 1; ; attempt++) {
    const results = await ask(await findSpans(share, ask, page, attempt));
    const runs = results.parts.map(({ run }) => run);
    const merged = mergeRuns(runs, page.offset, page.limit);
    if (merged.isExact || attempt === MOST_ATTEMPTS) return { ...merged, results };
  }
}

/**
 * Finds the span in each shard that holds its rows of the page. A later attempt takes wider
 * margins.
 */
export async function findSpans(
  share: Share,
  ask: AskRuns<{ run: Run<unknown> }>,
  { offset, limit }: Page,
  attempt: number,
): Promise<Spans> {
  if (isWhole(share) || limit === 0) return () => ({ from: offset, to: offset + limit });
  let bounds = shardsOf(share).map((): Bounds => ({ low: 0, high: offset }));
  const boundsOf = (shard: number): Bounds => bounds[shard] ?? { low: 0, high: 0 };
  const isNear = (): boolean => bounds.every(({ low, high }) => high - low <= NEAR_ENOUGH);
  for (let round = 0; round < MOST_ROUNDS && !isNear(); round++) {
    const results = await ask((shard) => {
      const { low, high } = boundsOf(shard);
      return { from: low, to: high, samples: SAMPLES };
    });
    bounds = narrowed(bounds, (shard) => results.partOf(shard)?.run, offset);
  }
  const margin = offset <= NEAR_ENOUGH ? 0 : MARGIN * 4 ** (attempt - 1);
  return (shard) => {
    const { low, high } = boundsOf(shard);
    return {
      from: Math.max(0, low - margin),
      to: Math.min(high, low + NEAR_ENOUGH) + limit + margin,
    };
  };
}

/**
 * Goes through all the samples in order. For each, the samples before and after it in each part
 * bound how many rows precede it, which tells whether it lies before the offset or after it.
 */
function narrowed(
  known: Bounds[],
  runOf: (shard: number) => Run<unknown> | undefined,
  offset: number,
): Bounds[] {
  const parts = known.map(({ low, high }, shard) => {
    const run = runOf(shard);
    const end = Math.min(high, run?.total ?? 0);
    const bounds = { low: Math.min(low, end), high: end };
    return { run, bounds, end, least: bounds.low, most: run?.keys.length ? run.from : end };
  });
  const directions = parts.find(({ run }) => run)?.run!.directions ?? [];
  const samples = parts
    .flatMap((part) => part.run?.keys.map((key: SortKey) => ({ part, key })) ?? [])
    .sort((left, right) => compareKeys(directions, left.key, right.key));
  for (const { part } of samples) {
    part.least = part.most;
    if (sumOf(parts, ({ most }) => most) <= offset) {
      for (const one of parts) one.bounds.low = one.least;
    } else if (sumOf(parts, ({ least }) => least) >= offset) {
      for (const one of parts) one.bounds.high = one.most;
      break;
    }
    part.least++;
    part.most = Math.min(part.most + part.run!.stride, part.end);
  }
  return parts.map(({ bounds }) => bounds);
}

/**
 * Marks coverage as syncing, for rows that lag behind their clusters or whose page could not be
 * found exactly.
 */
export function catchingUp(coverage: Coverage, since: string): Coverage {
  const clusters = coverage.clusters.map((one): ClusterCoverage => {
    return isCurrent(one.state)
      ? { ...one, state: 'syncing', reason: 'CatchingUp', message: 'catching up', since }
      : one;
  });
  return { ...coverage, complete: false, clusters };
}

/** The coverage of a merged page. */
export function coverPage(coverage: Coverage, { isExact }: MergedPage<unknown>): Coverage {
  return isExact ? coverage : catchingUp(coverage, new Date().toISOString());
}
