import { describeShard } from '@/lib/api/coverage';
import type { Page, PageOptions, CachedObject } from '@/lib/gateway/reads/cache';
import type { ResourceRead } from '@/lib/gateway/reads/resource-read';
import { StatusError } from '@/lib/gateway/wire/status';
import { shardsOf, type Share } from '@/lib/kube/share';
import { compareText } from '@/lib/kube/text';
import { sumByKey, sumOf } from '@/lib/scatter/aggregate';
import { interleave } from '@/lib/scatter/interleave';
import { asShardError, ShardError } from '@/lib/scatter/shard-error';
import { ShardResults } from '@/lib/scatter/shard-results';
import { completenessOf } from './completeness';
import { unlessRefused, type Key, type GatewayParts } from './parts';
import { positionOf, versionsOf } from './vector';

/** A page may be shorter than its limit. Each shard sends at most this many keys for it. */
const LONGEST_PAGE = 10_000;

const compareKeys = (a: Key, b: Key): number => compareText(a[0], b[0]) || compareText(a[1], b[1]);

/**
 * Each shard holds a snapshot, and the continue token joins their tokens. Keys come first, so that
 * each shard sends only the objects that are on the page.
 */
export async function mergedPage(
  parts: GatewayParts,
  share: Share,
  read: ResourceRead,
  options: PageOptions,
  signal: AbortSignal,
): Promise<Page> {
  const { spec, caller } = read;
  const limit = Math.min(options.limit, LONGEST_PAGE);
  const results = await openLists(parts, share, read, { ...options, limit });
  const lists = shardsOf(share).map((shard) => results.partOf(shard));
  const keyed = lists.flatMap((list, shard) => list?.keys.map((key) => ({ key, shard })) ?? []);
  const onPage = keyed.sort((a, b) => compareKeys(a.key, b.key)).slice(0, limit);
  const counts = sumByKey(onPage.map(({ shard }) => [shard, 1]));
  const ends = lists.map((list, shard) =>
    !list ? 0 : limit > 0 ? list.from + (counts.get(shard) ?? 0) : list.size,
  );
  const size = sumOf(lists, (list) => list?.size);
  const left = size - sumOf(ends, (end) => end);

  async function* rowsOf(shard: number): AsyncGenerator<CachedObject[]> {
    const list = lists[shard];
    if (!list || (left > 0 && ends[shard] === list.from)) return;
    const token = `${list.id}-${list.from}`;
    const count = ends[shard]! - list.from;
    const request = { ...options, spec, token, count, isLast: left === 0 };
    try {
      for await (const rows of parts.rows(shard, request, caller, signal))
        yield unlessRefused(rows);
    } catch (error) {
      throw new StatusError(503, describeShard(asShardError(error).coverage, share.total));
    }
  }

  const token = lists.map((list, shard) => (list ? `${list.id}-${ends[shard]}` : '')).join('_');
  return {
    position: positionOf(lists.map((list) => list?.position)),
    size,
    rest: left > 0 ? { token, size: left } : undefined,
    completeness: completenessOf(read, results),
    batches: interleave(shardsOf(share).map(rowsOf), (a, b) =>
      compareKeys([a.cluster, a.key], [b.cluster, b.key]),
    ),
  };
}

async function openLists(
  parts: GatewayParts,
  share: Share,
  read: ResourceRead,
  options: PageOptions,
) {
  const tokens = options.continueToken ? options.continueToken.split('_') : undefined;
  const reshared = new StatusError(410, 'the shards have changed; list again');
  if (tokens?.some((token) => !/^([\da-f]{24}-\d+)?$/.test(token)) || tokens?.join('') === '') {
    throw new StatusError(400, 'the continue token is not valid');
  }
  if (tokens && tokens.length !== share.total) throw reshared;
  const versionOf = versionsOf(options.resourceVersion, share.total);
  const requestOf = (shard: number) => {
    const own = { continueToken: tokens?.[shard] ?? '', resourceVersion: versionOf(shard) };
    return { ...options, ...own, spec: read.spec };
  };
  const results = (await parts.open(requestOf, read.caller)).map(unlessRefused);
  if (results.share !== share) throw reshared;
  if (!tokens) return results;

  // A list has the same shards from its first page to its last.
  const lost = results.errors.find(({ shard }) => tokens[shard]);
  if (lost) throw new StatusError(503, describeShard(lost, share.total));
  const message = 'it was when the list began';
  const byShard = results.byShard.map((part, shard) =>
    tokens[shard] ? part : new ShardError({ shard, state: 'missing', message }),
  );
  return new ShardResults(share, results.own, byShard);
}
