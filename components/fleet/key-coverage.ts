import {
  type ClusterCoverage,
  type Coverage,
  isAwaited,
  type KeyCoverage,
} from '@/lib/api/coverage';

/** Whether this key is why the cluster's line is not live. */
function isCausedBy(line: ClusterCoverage, { reason, clusters }: KeyCoverage): boolean {
  return line.reason === reason && !line.cutByRights && clusters.includes(line.name);
}

/** The clusters' lines without those that only repeat an entry of `keys`. */
export function linesOfObjects({ clusters, keys = [] }: Coverage): ClusterCoverage[] {
  return clusters.filter((line) => !keys.some((key) => isCausedBy(line, key)));
}

/** Whether the key's missing values leave rows out or misplace them, as it is not just shown. */
export function affectsAnswer(key: KeyCoverage, { clusters }: Coverage): boolean {
  return clusters.some((line) => isCausedBy(line, key));
}

export function awaitedKeys(coverage: Coverage | undefined): KeyCoverage[] {
  return coverage?.keys?.filter(isAwaited) ?? [];
}

/** The key whose values are on their way and will decide which rows match, if there is one. */
export function decidingKey(coverage: Coverage): KeyCoverage | undefined {
  return awaitedKeys(coverage).find((key) => affectsAnswer(key, coverage));
}

const SUBJECTS = new Map([
  ['usage', 'CPU and memory usage'],
  ['nodes', 'the labels of nodes'],
  ['namespaces', 'the labels of namespaces'],
  ['uses', 'what each object uses'],
]);

/** What a key's values are, to stand within a sentence. */
export function subjectOf({ key }: KeyCoverage): string {
  return SUBJECTS.get(key) ?? key;
}
