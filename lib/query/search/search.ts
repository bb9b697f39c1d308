import type { SearchAnswer, SearchItem, SearchRequest } from '@/lib/api/search';
import type { Fleet } from '@/lib/fleet/fleet';
import { ParseError } from '@/lib/kube/parse-error';
import { compareText } from '@/lib/kube/text';
import { coverCached } from '@/lib/query/cached-views';
import { located } from '@/lib/query/plan';
import { sumByKey, sumOf, type Gathered } from '@/lib/query/split/gathered';
import { coverPage, readPage, type AskRuns } from '@/lib/query/split/paging';
import type { Span } from '@/lib/query/split/runs';
import type { Reader, Splitter } from '@/lib/query/split/splitter';
import { searchPart, type SearchPart } from './part';

export type Search = Reader<SearchRequest, SearchAnswer>;

/** Objects of every cached kind that match, best first. */
export function searcher(fleet: Fleet, splitter: Splitter): Search {
  const gather = splitter.read('search', (request: SearchRequest & { span: Span }, { rights }) =>
    searchPart(fleet, request, rights),
  );
  return async (request, caller) => {
    const ask: AskRuns<SearchPart> = (spans) =>
      gather((shard) => ({ ...request, span: spans(shard) }), caller);
    const { gathered, ...page } = await readPage<SearchItem, SearchPart>(
      splitter.share,
      ask,
      request,
    );
    refuseMistake(gathered);
    const counts = [...sumByKey(gathered.parts.flatMap((part) => part.counts))];
    const { searched, coverage } = coverCached(gathered);
    return {
      items: page.items,
      total: sumOf(gathered.parts, ({ run }) => run.total),
      kinds: Object.fromEntries(counts.sort((a, b) => b[1] - a[1] || compareText(a[0], b[0]))),
      searched,
      coverage: coverPage(coverage, page),
    };
  };
}

/** A shard that is missing might have had a match. */
export function refuseMistake({ own, parts, lapses }: Gathered<SearchPart>): void {
  const mistake = own.mistakes.find(({ position }) =>
    parts.every(({ mistakes }) => mistakes.some((one) => one.position === position)),
  );
  if (!mistake || lapses.length > 0) return;
  located('q', () => {
    throw new ParseError(mistake.message, mistake.position);
  });
}
