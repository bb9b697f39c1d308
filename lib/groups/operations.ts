import { Readable } from 'node:stream';
import { type Groups, type GroupsRequest, groupsRequest } from '@/lib/api/features/groups';
import { groupsFile } from '@/lib/formats/groups-csv';
import { type CsvExport, operation, partAndMerge, type Services } from '@/lib/operations/operation';
import { readPart } from '@/lib/scatter/scatter-gather';
import { EXPORT_WAIT_MS } from '@/lib/tables/export';
import { mergeGroups } from './merge';
import { groupsPart } from './part';

/** How long an answer holds if its query compares with the time, as `age<1h` does. */
const TIMED_ANSWER_MS = 1000;

export const groups = operation({
  summary: 'The objects of one kind in groups, with counts and sums.',
  input: groupsRequest,
  isShared: true,
  parts: { read: readPart(groupsPart) },
  async run(request, { ask, caller, expiresIn }): Promise<Groups> {
    const results = await ask.read(request, caller);
    if (results.own.dependsOnTime) expiresIn?.(TIMED_ANSWER_MS);
    return mergeGroups(results, request);
  },
  topic: { gapMs: 500 },
});

export const exportGroups = operation({
  summary: 'The same groups as CSV.',
  input: groupsRequest,
  format: 'csv',
  ...partAndMerge(
    (request: GroupsRequest, caller, services: Services) =>
      groupsPart(request, caller, services, EXPORT_WAIT_MS),
    (results, request): CsvExport => {
      const { text, ...file } = groupsFile(mergeGroups(results, request), request.sum);
      return { ...file, chunks: Readable.from([text]) };
    },
  ),
});
