import { DEFAULT_KINDS } from '@/lib/clusters/default-kinds';
import type { ArchiveQuery } from '@/lib/history/protocol';
import { kindId } from '@/lib/kube/reference';
import type { Statements } from './statements';

/** The kind of each built-in workload, and those that it makes. Any other owner may make anything. */
const WORKLOAD_KINDS = new Map([
  ['Deployment', ['deployments.apps', 'replicasets.apps', 'pods']],
  ['ReplicaSet', ['replicasets.apps', 'pods']],
  [
    'StatefulSet',
    ['statefulsets.apps', 'controllerrevisions.apps', 'persistentvolumeclaims', 'pods'],
  ],
  ['DaemonSet', ['daemonsets.apps', 'controllerrevisions.apps', 'pods']],
  ['CronJob', ['cronjobs.batch', 'jobs.batch', 'pods']],
  ['Job', ['jobs.batch', 'pods']],
]);

const CLUSTER_SCOPED = new Set(DEFAULT_KINDS.filter(({ namespaced }) => !namespaced).map(kindId));

/** Returns a test of whether the watch of a kind can find something that the query would show. */
export function kindsInView(sql: Statements, question: ArchiveQuery): (kind: string) => boolean {
  const { workload, types, namespaces } = question;
  const made = WORKLOAD_KINDS.get(workload.split('/')[0]!);
  // An owner reference can tie an object of any kind to a workload.
  const query = 'SELECT DISTINCT kind FROM entries WHERE workload = ?';
  const owned = made ? sql.all<{ kind: string }>(query, workload).map(({ kind }) => kind) : [];
  return (kind) => {
    if (kind === 'events') return types.length === 0 || types.includes('warning');
    if (types.length > 0 && types.every((type) => type === 'warning')) return false;
    if (namespaces.length > 0 && CLUSTER_SCOPED.has(kind)) return false;
    return !made || made.includes(kind) || owned.includes(kind);
  };
}
