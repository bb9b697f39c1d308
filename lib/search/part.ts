import { hash } from 'node:crypto';
import type { Permissions } from '@/lib/access/scope';
import { coverageOf, type Coverage } from '@/lib/api/coverage';
import type { SearchExportRequest, SearchItem } from '@/lib/api/features/search';
import { ParseError } from '@/lib/kube/parse-error';
import { checkedLabelKeys } from '@/lib/query/compile/order';
import { Expiry } from '@/lib/query/expiry';
import { located } from '@/lib/query/plan';
import type { LiveReader } from '@/lib/query/reader';
import type { Readers } from '@/lib/query/readers';
import { healthOfRow } from '@/lib/query/view-column';
import { sumOf } from '@/lib/scatter/aggregate';
import {
  kindsSearched,
  type CachedKindsPart,
  combineCoverage,
} from '@/lib/scatter/combined-coverage';
import { ranksOf, type Run, type Span } from '@/lib/scatter/runs';
import type { ShardResults } from '@/lib/scatter/shard-results';
import { labelValueOf, type StoredRow } from '@/lib/storage/row';
import { compileSearch, kindsNamedIn, type SearchQuery } from './compile';
import {
  type BucketMemory,
  DIRECTIONS,
  rowsInRank,
  withBuckets,
  type RankedRow,
  type KindScan,
} from './ranking';
import type { Tier } from './words';

interface Mistake {
  message: string;
  position: number;
}

export interface SearchPart extends CachedKindsPart {
  run: Run<SearchItem>;
  counts: [kind: string, matches: number][];
  /** Set if the passing of time will change the matches, as it does those of `age<1h`. */
  holdsForMs?: number;
  /** If nothing is found: the terms with an unknown key that match nothing here even alone. */
  mistakes: Mistake[];
}

/** A search bound to the kinds that are cached now. */
export interface BoundSearch {
  query: SearchQuery;
  expiry: Expiry;
  /** A reader of every cached kind. */
  all: LiveReader[];
  /** The kinds that the query can match. */
  scans: KindScan[];
  /** Of each of those. */
  coverages(): [kind: string, coverage: Coverage][];
  itemOf(ranked: RankedRow): SearchItem;
}

export function bindSearch(
  readers: Readers,
  request: SearchExportRequest,
  permissions: Permissions,
): BoundSearch {
  const { q } = request;
  const labelKeys = checkedLabelKeys(request.labelColumns);
  const { served } = readers.directory;
  for (const kind of located('q', () => kindsNamedIn(q, served))) {
    readers.start(readers.target(kind, request, permissions));
  }
  const all = readers.openCached(request, permissions);
  const expiry = new Expiry(readers.clock.now());
  const keys = new Map(all.map((reader) => [reader, readers.keysOf(reader, q, permissions)]));
  const query = located('q', () => compileSearch(q, keys, served, expiry));
  // Whether a term has a key depends on the columns of all kinds.
  const meaning = hash(
    'sha256',
    JSON.stringify([q, all.map(({ schema }) => schema.columns)]),
    'base64',
  );
  const { filters, words, images } = query;
  const matching = [...keys].filter(([reader]) => filters.has(reader));
  for (const [, own] of matching) own.start();
  return {
    query,
    expiry,
    all,
    scans: matching.map(([reader, { sources }]) => ({
      reader,
      words,
      meaning: JSON.stringify([meaning, ...[...sources].map((one) => [one.key, one.revision()])]),
      expiry,
      filters: filters.get(reader)!,
    })),
    coverages: () =>
      matching.map(([reader, own]) => [
        reader.kind.id,
        own.qualify(coverageOf(reader.coverage().clusters)),
      ]),
    itemOf: ({ reader, row }) => itemOf(reader.kind.id, row, [...words, ...images], labelKeys),
  };
}

/** What matches in this replica's share. */
export async function searchPart(
  readers: Readers,
  request: SearchExportRequest & { span: Span },
  permissions: Permissions,
  memory?: BucketMemory,
): Promise<SearchPart> {
  const { span } = request;
  const bound = bindSearch(readers, request, permissions);
  const { query, expiry, all, scans, itemOf } = bound;
  const coverages = bound.coverages();
  const { run, counts } = await withBuckets(
    scans,
    (buckets): Pick<SearchPart, 'run' | 'counts'> => {
      const total = sumOf(buckets, ({ slots }) => slots.length);
      const ranks = ranksOf(span, total);
      const ranked = rowsInRank(buckets, ranks);
      const items = span.samples ? [] : ranked.map(itemOf);
      return {
        run: { ...ranks, total, items, directions: DIRECTIONS, keys: ranked.map(({ key }) => key) },
        counts: buckets.map(({ reader, slots }) => [reader.kind.id, slots.length]),
      };
    },
    memory,
  );
  return {
    run,
    counts,
    holdsForMs: Number.isFinite(expiry.at) ? expiry.at - expiry.now : undefined,
    mistakes: run.total === 0 ? await mistakesIn(query, all, expiry) : [],
    searched: kindsSearched(coverages),
    coverage: combineCoverage(coverages),
  };
}

async function mistakesIn(
  { suspectTerms }: SearchQuery,
  all: LiveReader[],
  expiry: Expiry,
): Promise<Mistake[]> {
  const mistakes: Mistake[] = [];
  for (const { word, error } of suspectTerms) {
    const alone = all.map((reader) => ({
      reader,
      filters: [],
      words: [word],
      meaning: '',
      expiry,
    }));
    const matchesNothing = await withBuckets(alone, (buckets) => buckets.length === 0);
    if (matchesNothing) mistakes.push({ message: error.message, position: error.position });
  }
  return mistakes;
}

function itemOf(kind: string, row: StoredRow, words: Tier[][], labelKeys: string[]): SearchItem {
  const { cluster, namespace, name, uid, workload } = row;
  const matches = words.flatMap((tiers) => {
    for (const { field, valueIn } of tiers) {
      const value = valueIn(row);
      if (value !== undefined) return [{ field, value }];
    }
    return [];
  });
  const labels = Object.fromEntries(labelKeys.map((key) => [key, labelValueOf(row, key)]));
  return {
    cluster,
    kind,
    namespace,
    name,
    uid,
    health: healthOfRow(row),
    workload,
    matches,
    labels,
  };
}

/** A term that matches nothing in any shard, unless a shard is missing that might have had a match. */
export function mistakeOf({ own, parts, errors }: ShardResults<SearchPart>): Mistake | undefined {
  if (errors.length > 0) return undefined;
  return own.mistakes.find(({ position }) =>
    parts.every(({ mistakes }) => mistakes.some((one) => one.position === position)),
  );
}

export function refuseMistake(results: ShardResults<SearchPart>): void {
  const mistake = mistakeOf(results);
  if (!mistake) return;
  located('q', () => {
    throw new ParseError(mistake.message, mistake.position);
  });
}
