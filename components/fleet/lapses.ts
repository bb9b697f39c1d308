import { type ClusterState, type Coverage, coverageOf, isCurrent } from '@/lib/api/coverage';

/** The state of each cluster that an answer does not follow at present. */
export function lapsesOf({ clusters }: Coverage): Map<string, ClusterState> {
  const lapsed = clusters.filter(({ state }) => !isCurrent(state) && state !== 'absent');
  return new Map(lapsed.map(({ name, state }) => [name, state]));
}

/** For an answer about the whole fleet that the browser narrows. No names means all. */
export function coverageWithin(coverage: Coverage, names: string[]): Coverage {
  if (names.length === 0) return coverage;
  return coverageOf(coverage.clusters.filter(({ name }) => names.includes(name)));
}

/** Whether an empty answer says nothing yet, since every cluster that may answer is on its way. */
export function isFirstSync({ clusters }: Coverage): boolean {
  const states = clusters.map(({ state }) => state);
  return states.includes('syncing') && !states.some(isCurrent);
}
