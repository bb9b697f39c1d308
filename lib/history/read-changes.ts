import type { Caller } from '@/lib/access/caller';
import {
  CHANGE_TYPES,
  type Change,
  type ChangeList,
  type ChangesRequest,
  type Histogram,
} from '@/lib/api/changes';
import { ApiError } from '@/lib/api/errors';
import type { Readers } from '@/lib/query/readers';
import { sumOf } from '@/lib/scatter/aggregate';
import { coverPage, readPage, type AskRuns } from '@/lib/scatter/paging';
import type { Gather, ScatterGather } from '@/lib/scatter/scatter-gather';
import { mergeGaps } from './archive/gaps';
import type { History } from './history';
import { OwnChanges, type ChangesPart, type PartRequest } from './own-changes';

/** One timeline from the histories of all shards. */
export class Changes {
  private readonly find: Gather<PartRequest, ChangesPart>;
  private readonly findObject: Gather<number, string | null>;
  private readonly purgeAll: Gather<null, null>;

  constructor(
    readers: Readers,
    private readonly shards: ScatterGather,
    history: History | undefined,
  ) {
    const own = new OwnChanges(readers, history);
    this.find = shards.read('changes', (request, { permissions }) =>
      own.read(request, permissions),
    );
    this.findObject = shards.read('changed-object', (id, { permissions }) =>
      own.readObject(id, permissions),
    );
    this.purgeAll = shards.command('purge-history', () => own.purge());
  }

  async read(request: ChangesRequest, caller: Caller): Promise<ChangeList> {
    const now = Date.now();
    const ask: AskRuns<ChangesPart> = (spans) =>
      this.find((shard) => ({ ...request, now, span: spans(shard) }), caller);
    const { results, ...page } = await readPage<Change, ChangesPart>(
      this.shards.share,
      ask,
      request,
    );
    const { own, parts } = results;
    const troubled = parts.find(({ history }) => history.state !== 'recording');
    return {
      items: page.items,
      total: sumOf(parts, ({ run }) => run.total),
      histogram: sumHistograms(
        own.histogram,
        parts.map(({ histogram }) => histogram),
      ),
      gaps: parts.length === 1 ? parts[0]!.gaps : mergeGaps(parts.flatMap(({ gaps }) => gaps)),
      history: (troubled ?? own).history,
      coverage: coverPage(
        results.cover((part) => part.coverage),
        page,
      ),
    };
  }

  /** A deleted object as it last was, as JSON text. */
  async readObject(id: number, caller: Caller): Promise<string> {
    const results = await this.findObject(id, caller);
    const text = results.parts.find((part) => part !== null);
    if (text !== undefined) return text;
    results.demandAll('The object cannot be read');
    const message = `History has no deleted object with the id ${id}; it may have expired.`;
    throw new ApiError('not-found', message);
  }

  async purge(caller: Caller): Promise<void> {
    (await this.purgeAll(null, caller)).demandAll('Only part of history was purged');
  }
}

/** In the steps of the first. Those of another differ only if it keeps history for another time. */
function sumHistograms({ from, stepMs, bars: { length } }: Histogram, all: Histogram[]): Histogram {
  const bars: Histogram['bars'] = Array.from({ length }, () => ({}));
  for (const one of length > 0 ? all : []) {
    one.bars.forEach((bar, index) => {
      const since = Date.parse(one.from) + index * one.stepMs - Date.parse(from);
      const sums = bars[Math.max(0, Math.min(Math.floor(since / stepMs), length - 1))]!;
      for (const type of CHANGE_TYPES) if (bar[type]) sums[type] = (sums[type] ?? 0) + bar[type];
    });
  }
  return { from, stepMs, bars };
}
