import type { SearchAnswer, SearchItem, SearchRequest } from '@/lib/api/search';
import { ParseError } from '@/lib/kube/parse-error';
import { compareText } from '@/lib/kube/text';
import { located } from '@/lib/query/plan';
import type { Readers } from '@/lib/query/readers';
import { sumByKey, sumOf } from '@/lib/scatter/aggregate';
import { mergeCachedKinds } from '@/lib/scatter/combined-coverage';
import { coverPage, readPage, type AskRuns } from '@/lib/scatter/paging';
import type { Span } from '@/lib/scatter/runs';
import type { Reader, ScatterGather } from '@/lib/scatter/scatter-gather';
import type { ShardResults } from '@/lib/scatter/shard-results';
import { searchPart, type SearchPart } from './part';

export type Search = Reader<SearchRequest, SearchAnswer>;

/** Objects of every cached kind that match, best first. */
export function searcher(readers: Readers, shards: ScatterGather): Search {
  const gather = shards.read('search', (request: SearchRequest & { span: Span }, { permissions }) =>
    searchPart(readers, request, permissions),
  );
  return async (request, caller) => {
    const ask: AskRuns<SearchPart> = (spans) =>
      gather((shard) => ({ ...request, span: spans(shard) }), caller);
    const { results, ...page } = await readPage<SearchItem, SearchPart>(shards.share, ask, request);
    refuseMistake(results);
    const counts = [...sumByKey(results.parts.flatMap((part) => part.counts))];
    const { searched, coverage } = mergeCachedKinds(results);
    return {
      items: page.items,
      total: sumOf(results.parts, ({ run }) => run.total),
      kinds: Object.fromEntries(counts.sort((a, b) => b[1] - a[1] || compareText(a[0], b[0]))),
      searched,
      coverage: coverPage(coverage, page),
    };
  };
}

/** A shard that is missing might have had a match. */
export function refuseMistake({ own, parts, errors }: ShardResults<SearchPart>): void {
  const mistake = own.mistakes.find(({ position }) =>
    parts.every(({ mistakes }) => mistakes.some((one) => one.position === position)),
  );
  if (!mistake || errors.length > 0) return;
  located('q', () => {
    throw new ParseError(mistake.message, mistake.position);
  });
}
