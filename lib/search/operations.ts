import {
  type SearchAnswer,
  type SearchItem,
  type SearchRequest,
  searchExportRequest,
  searchRequest,
} from '@/lib/api/features/search';
import { compareText } from '@/lib/kube/text';
import { type Services, operation } from '@/lib/operations/operation';
import { sumByKey, sumOf } from '@/lib/scatter/aggregate';
import { mergeCachedKinds } from '@/lib/scatter/combined-coverage';
import { coverPage, readPage, type AskRuns } from '@/lib/scatter/paging';
import type { Span } from '@/lib/scatter/runs';
import { readPart } from '@/lib/scatter/scatter-gather';
import { SEARCH_EXPORT_PARTS, exportMatches } from './export';
import { searchPart, type SearchPart, mistakeOf, refuseMistake } from './part';
import type { KnownMatches } from './known-matches';

interface SearchServices extends Services {
  knownMatches: KnownMatches;
}

export const search = operation({
  summary: 'Objects of every cached kind that match, best first.',
  input: searchRequest,
  isShared: true,
  parts: {
    matches: readPart(
      (
        request: SearchRequest & { span: Span },
        { permissions },
        { readers, knownMatches }: SearchServices,
      ) => searchPart(readers, request, permissions, knownMatches),
    ),
  },
  async run(
    request,
    { ask, caller, expiresIn },
    { shards }: SearchServices,
  ): Promise<SearchAnswer> {
    const askRuns: AskRuns<SearchPart> = (spans) =>
      ask.matches((shard) => ({ ...request, span: spans(shard) }), caller);
    const { results, ...page } = await readPage<SearchItem, SearchPart>(
      shards.share,
      askRuns,
      request,
    );
    // A subscription outlasts this answer, and a label such as `track=canary` may yet appear.
    if (!expiresIn) refuseMistake(results);
    expiresIn?.(Math.min(...results.parts.map(({ holdsForMs = Infinity }) => holdsForMs)));
    const counts = [...sumByKey(results.parts.flatMap((part) => part.counts))];
    const { searched, coverage } = mergeCachedKinds(results);
    return {
      items: page.items,
      total: sumOf(results.parts, ({ run }) => run.total),
      kinds: Object.fromEntries(counts.sort((a, b) => b[1] - a[1] || compareText(a[0], b[0]))),
      searched,
      hint: mistakeOf(results)?.message,
      coverage: coverPage(coverage, page),
    };
  },
  topic: {},
});

export const exportSearch = operation({
  summary: 'All that a search finds, as CSV.',
  input: searchExportRequest,
  format: 'csv',
  parts: SEARCH_EXPORT_PARTS,
  run: exportMatches,
});
