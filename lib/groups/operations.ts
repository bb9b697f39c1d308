import { type GroupsRequest, groupsRequest } from '@/lib/api/features/groups';
import { operation, partAndMerge, type Services } from '@/lib/operations/operation';
import { EXPORT_WAIT_MS } from '@/lib/tables/export';
import { groupsFile } from './csv';
import { mergeGroups } from './merge';
import { groupsPart } from './part';

export const groups = operation({
  summary: 'The objects of one kind in groups, with counts and sums.',
  input: groupsRequest,
  isShared: true,
  ...partAndMerge(groupsPart, mergeGroups),
  topic: { gapMs: 500 },
});

export const exportGroups = operation({
  summary: 'The same groups as CSV.',
  input: groupsRequest,
  format: 'csv',
  ...partAndMerge(
    (request: GroupsRequest, caller, services: Services) =>
      groupsPart(request, caller, services, EXPORT_WAIT_MS),
    (results, request) => groupsFile(mergeGroups(results, request), request),
  ),
});
