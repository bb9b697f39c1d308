import { allows, type Permissions } from '@/lib/access/scope';
import { isSyncing, type Coverage } from '@/lib/api/coverage';
import type { Rollout } from '@/lib/api/features/charts';
import { listAt, textAt, valueAt, type KubeObject } from '@/lib/kube/object';
import { oneOf } from '@/lib/query/filter';
import type { Readers } from '@/lib/query/readers';
import { readBody } from '@/lib/storage/bodies/block';

const LIST_TIMEOUT_MS = 2000;
const MOST_REVISIONS = 50;

/** The kind in which each workload keeps its revisions. */
export const REVISION_KINDS: Record<string, string> = {
  'deployments.apps': 'replicasets.apps',
  'statefulsets.apps': 'controllerrevisions.apps',
  'daemonsets.apps': 'controllerrevisions.apps',
};

export interface RevisionsRequest {
  cluster: string;
  namespace: string;
  /** The id of the revisions' kind. */
  kind: string;
  /** As the owner column has it: `Deployment/cart`. */
  owner: string;
  uid: string;
}

export interface Revision extends Rollout {
  name: string;
}

/** A ReplicaSet that is rolled back to gets a new number, and lists its earlier ones. */
function firstNumberOf({ revision, metadata: { annotations = {} } }: KubeObject): number {
  const [first] = annotations['deployment.kubernetes.io/revision-history']?.split(',') ?? [];
  return Number(revision ?? first ?? annotations['deployment.kubernetes.io/revision']) || 0;
}

function revisionOf(object: KubeObject): Revision {
  const { name, creationTimestamp = '' } = object.metadata;
  const spec = valueAt(object.data ?? object, 'spec', 'template', 'spec');
  return {
    name,
    at: Date.parse(creationTimestamp) || 0,
    revision: firstNumberOf(object),
    images: listAt(spec, 'containers').map((container) => textAt(container, 'image')),
  };
}

/** A workload's newest revisions in this replica's share, as far as the caller may list them. */
export async function revisionsIn(
  readers: Readers,
  { cluster, namespace, kind, owner, uid }: RevisionsRequest,
  permissions: Permissions,
): Promise<{ revisions: Revision[]; coverage: Coverage }> {
  const where = { cluster: [cluster], namespace: [namespace] };
  const open = () => readers.startAndOpen(readers.directory.resolve(kind), where, permissions);
  const first = open();
  const isSettled = (): boolean =>
    !allows(first.scope, cluster, namespace) ||
    first.hasList(cluster) ||
    !isSyncing(first.objectCoverage());
  await readers.waitUntil(isSettled, LIST_TIMEOUT_MS);
  const reader = open();
  const created = (slot: number): number => reader.column('created').read(slot) ?? 0;
  const revisions = [...reader.select(oneOf('owner', [owner]))]
    .sort((left, right) => created(right) - created(left))
    .slice(0, MOST_REVISIONS)
    .map((slot) => JSON.parse(readBody(reader.body(slot))) as KubeObject)
    .filter(({ metadata }) => metadata.ownerReferences?.some((one) => one.uid === uid))
    .map(revisionOf);
  return { revisions, coverage: reader.objectCoverage() };
}
