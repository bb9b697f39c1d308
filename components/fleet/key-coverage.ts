import {
  type ClusterCoverage,
  type Coverage,
  isAwaited,
  type KeyCoverage,
} from '@/lib/api/coverage';
import {
  NAMESPACE_LABEL_PREFIX,
  NODE_LABEL_PREFIX,
  placementColumnsOf,
  usageColumnsOf,
} from '@/lib/api/values/keys';
import type { Column } from '@/lib/api/window';

/** The clusters' lines without those that only repeat an entry of `keys`. */
export function linesOfObjects({ clusters, keys = [] }: Coverage): ClusterCoverage[] {
  return clusters.filter((line) => !keys.some(({ reason }) => reason === line.reason));
}

export function awaitedKeys(coverage: Coverage | undefined): KeyCoverage[] {
  return coverage?.keys?.filter(isAwaited) ?? [];
}

/** The key whose values are on their way and will decide which rows match, if there is one. */
export function decidingKey(coverage: Coverage): KeyCoverage | undefined {
  return awaitedKeys(coverage).find(({ decisive }) => decisive);
}

/** Whether a column or a key of `q` takes its values from what an entry of `keys` is about. */
export function comesFrom(key: string, id: string): boolean {
  const isAmong = (columns: Column[]) => columns.some((column) => column.id === id);
  // Pods have all of these columns that any kind has.
  if (key === 'usage') return isAmong(usageColumnsOf('pods'));
  if (key === 'namespaces') return `${id}:`.startsWith(NAMESPACE_LABEL_PREFIX);
  if (key !== 'nodes') return key === id;
  return `${id}:`.startsWith(NODE_LABEL_PREFIX) || isAmong(placementColumnsOf('pods'));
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
