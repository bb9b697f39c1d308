import { ApiError } from '@/lib/api/errors';
import {
  CHANGE_TYPES,
  type Change,
  type ChangeList,
  type Histogram,
  changedObjectRequest,
  changesRequest,
} from '@/lib/api/features/changes';
import { noParameters } from '@/lib/api/parameters';
import { anyChange } from '@/lib/async/changes';
import { type Services, operation, partAndMerge } from '@/lib/operations/operation';
import { sumOf } from '@/lib/scatter/aggregate';
import { coverPage, readPage, type AskRuns } from '@/lib/scatter/paging';
import { readPart, commandPart } from '@/lib/scatter/scatter-gather';
import { mergeGaps } from './archive/gaps';
import { OwnChanges, type ChangesPart, type PartRequest } from './own-changes';

interface HistoryServices extends Services {
  ownChanges: OwnChanges;
}

/** The chart and a period such as "the last hour" move on though nothing changes. */
const MAX_AGE_MS = 10_000;

export const changes = operation({
  summary: 'The timeline of changes, newest first.',
  input: changesRequest,
  isShared: true,
  parts: {
    page: readPart((request: PartRequest, { permissions }, { ownChanges }: HistoryServices) =>
      ownChanges.read(request, permissions),
    ),
  },
  async run(request, { ask, caller }, { readers, shards }: HistoryServices): Promise<ChangeList> {
    const now = readers.clock.now();
    const askRuns: AskRuns<ChangesPart> = (spans) =>
      ask.page((shard) => ({ ...request, now, span: spans(shard) }), caller);
    const { results, ...page } = await readPage<Change, ChangesPart>(
      shards.share,
      askRuns,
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
  },
  topic: {
    changes: ({ readers, ownChanges }) => anyChange(readers.stateChanges, ownChanges.entryChanges),
    edits: ({ ownChanges }) => ownChanges.purges,
    maxAgeMs: () => MAX_AGE_MS,
  },
});

export const deletedObject = operation({
  summary: 'A deleted object as it last was.',
  input: changedObjectRequest,
  format: 'json-text',
  ...partAndMerge(
    ({ id }: { id: number }, { permissions }, { ownChanges }: HistoryServices) =>
      ownChanges.readObject(id, permissions),
    (results, { id }): string => {
      const text = results.parts.find((part) => part !== null);
      if (text !== undefined) return text;
      results.demandAll('The object cannot be read');
      throw new ApiError(
        'not-found',
        `History has no deleted object with the id ${id}; it may have expired.`,
      );
    },
  ),
});

export const purgeHistory = operation({
  summary: 'Purges all of history. It refuses a filter, because it cannot delete only a part.',
  input: noParameters.strict(),
  isForAdmins: true,
  parts: {
    purge: commandPart((_: null, _caller, { ownChanges }: HistoryServices) => ownChanges.purge()),
  },
  async run(_, { ask, caller }) {
    (await ask.purge(null, caller)).demandAll('Only part of history was purged');
    return { purged: true };
  },
});

/**
 * Adds up histograms in the steps of the first. Another's steps differ only if its replica keeps
 * history for another time.
 */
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
