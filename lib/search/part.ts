import type { Permissions } from '@/lib/access/scope';
import { coverageOf } from '@/lib/api/coverage';
import type { SearchExportRequest, SearchItem } from '@/lib/api/search';
import type { Fleet } from '@/lib/cache/fleet';
import {
  cachedViews,
  kindsSearched,
  type CachedPart,
  type CachedView,
} from '@/lib/query/cached-views';
import { combineCoverage } from '@/lib/query/combined-coverage';
import { checkedLabelKeys } from '@/lib/query/compile-order';
import { located } from '@/lib/query/plan';
import { wantInView } from '@/lib/query/view';
import { healthOfRow } from '@/lib/query/view-column';
import { ranksOf, type Run, type Span } from '@/lib/scatter/runs';
import { sumOf } from '@/lib/scatter/shard-results';
import { labelValueOf, type StoredRow } from '@/lib/storage/row';
import { compileQuestion, kindsNamedIn, type Question } from './question';
import { DIRECTIONS, rowsInRank, withBuckets, type RankedRow, type Sought } from './ranking';
import type { Tier } from './words';

export interface SearchPart extends CachedPart {
  run: Run<SearchItem>;
  counts: [kind: string, matches: number][];
  /** If nothing is found: the doubtful terms that match nothing here even alone. */
  mistakes: { message: string; position: number }[];
}

/** A search bound to the kinds that are cached now. */
export interface BoundSearch {
  question: Question;
  /** Of every cached kind, and of those that the question can match. */
  all: CachedView[];
  views: CachedView[];
  sought: Sought[];
  itemOf(ranked: RankedRow): SearchItem;
}

export function bindSearch(
  fleet: Fleet,
  request: SearchExportRequest,
  permissions: Permissions,
): BoundSearch {
  const { q } = request;
  const labelKeys = checkedLabelKeys(request.labelColumns);
  const { served } = fleet.directory;
  for (const info of located('q', () => kindsNamedIn(q, served))) {
    wantInView(fleet, info, request, permissions);
  }
  const all = cachedViews(fleet, request, permissions);
  const kinds = all.map(({ kind }) => kind);
  const question = located('q', () => compileQuestion(q, kinds, served));
  const { filters, words, images } = question;
  const views = all.filter(({ kind }) => filters.has(kind));
  return {
    question,
    all,
    views,
    sought: views.map(({ kind, within }) => ({
      kind,
      words,
      filters: [within, ...filters.get(kind)!],
    })),
    itemOf: ({ kind, row }) => itemOf(kind.info.id, row, [...words, ...images], labelKeys),
  };
}

/** What matches in this replica's share. */
export async function searchPart(
  fleet: Fleet,
  request: SearchExportRequest & { span: Span },
  permissions: Permissions,
): Promise<SearchPart> {
  const { span } = request;
  const { question, all, views, sought, itemOf } = bindSearch(fleet, request, permissions);
  const { run, counts } = await withBuckets(
    sought,
    (buckets): Pick<SearchPart, 'run' | 'counts'> => {
      const total = sumOf(buckets, ({ slots }) => slots.length);
      const ranks = ranksOf(span, total);
      const ranked = rowsInRank(buckets, ranks);
      const items = span.samples ? [] : ranked.map(itemOf);
      return {
        run: { ...ranks, total, items, directions: DIRECTIONS, keys: ranked.map(({ key }) => key) },
        counts: buckets.map(({ kind, slots }) => [kind.info.id, slots.length]),
      };
    },
  );
  return {
    run,
    counts,
    mistakes: run.total === 0 ? await mistakesIn(question, all) : [],
    searched: kindsSearched(views),
    coverage: combineCoverage(
      views.map(({ kind, coverage }) => [kind.info.id, coverageOf(coverage.clusters)]),
    ),
  };
}

async function mistakesIn(
  { doubts }: Question,
  views: CachedView[],
): Promise<SearchPart['mistakes']> {
  const mistakes: SearchPart['mistakes'] = [];
  for (const { word, error } of doubts) {
    const alone = views.map(({ kind, within }) => ({ kind, filters: [within], words: [word] }));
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
