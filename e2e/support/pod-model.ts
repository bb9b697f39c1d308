import fc from 'fast-check';
import { EVERYTHING, type Scope } from '@/lib/access/scope';
import { windowRequest, type WindowParameters } from '@/lib/api/requests';
import { mergeSchemas } from '@/lib/cache/kind-schema';
import { visibilityOf } from '@/lib/query/cache-reader';
import { Keys } from '@/lib/query/keys';
import { clustersAskedAbout, compilePlan, type Plan } from '@/lib/query/plan';
import { TableRows } from '@/lib/query/table-rows';
import { KindStore } from '@/lib/storage/kind-store';
import { BatchBuilder, type Projection } from '@/lib/storage/projection';
import type { RowBatch } from '@/lib/storage/row-batch';

/** A pod as plain fields, against which the store's answers are checked. */
export interface ModelPod {
  cluster: string;
  namespace: string;
  name: string;
  uid: string;
  version: number;
  labels: Record<string, string>;
  restarts: number;
  node: string;
  minutesOld: number;
  isCrashing: boolean;
  isDeleted?: boolean;
}

export const NOW = Date.parse('2026-01-01T00:00:00Z');

const ARN = 'arn:aws:eks:eu-west-1:111122223333:cluster/prod';
export const CLUSTERS = ['a', 'A', `${ARN}-1`, `${ARN}-2`, '__proto__'];
export const NAMESPACES = ['shop', 'pay', 'constructor'];

export const PODS: Projection = {
  served: { group: '', version: 'v1', resource: 'pods', kind: 'Pod', namespaced: true },
};

/** Names that share long prefixes, differ in case, hold numbers, and order differently in UTF-8 and UTF-16. */
const name = fc
  .tuple(
    fc.constantFrom(
      '',
      'cart-',
      'checkout-service-7d9f8-',
      'Cart',
      'db-1',
      'db-00',
      'run-1234567890',
    ),
    fc.string({ unit: fc.constantFrom(...'abz0129-é\u212a\uff5e😀'), minLength: 1, maxLength: 3 }),
  )
  .map((parts) => parts.join(''));

export const modelPod: fc.Arbitrary<ModelPod> = fc.record({
  cluster: fc.constantFrom(...CLUSTERS),
  namespace: fc.constantFrom(...NAMESPACES),
  name,
  uid: fc.constantFrom('first', 'second'),
  version: fc.nat(),
  labels: fc.dictionary(
    fc.constantFrom('app', 'tier'),
    fc.constantFrom('web', 'db', '', '7', '12'),
  ),
  restarts: fc.nat(8),
  node: fc.constantFrom(
    'ip-10-0-1-1',
    'ip-10-0-1-12',
    'ip-10-0-2-1',
    'ip-10-0-10-2',
    'gke-pool-a',
    'ip-10-東',
  ),
  minutesOld: fc.nat(120),
  isCrashing: fc.boolean(),
});

export function keyOf({
  cluster,
  namespace,
  name,
}: Pick<ModelPod, 'cluster' | 'namespace' | 'name'>) {
  return JSON.stringify([cluster, namespace, name]);
}

export function jsonOf(pod: ModelPod): string {
  const { name, namespace, uid, labels, isCrashing } = pod;
  const state = isCrashing ? { waiting: { reason: 'CrashLoopBackOff' } } : { running: {} };
  const creationTimestamp = new Date(NOW - pod.minutesOld * 60_000).toISOString();
  return JSON.stringify({
    metadata: {
      name,
      namespace,
      uid,
      labels,
      creationTimestamp,
      resourceVersion: `${pod.version}`,
    },
    spec: { nodeName: pod.node, containers: [{ name: 'app', image: `nginx:1.${pod.restarts}` }] },
    status: {
      phase: 'Running',
      conditions: [{ type: 'Ready', status: isCrashing ? 'False' : 'True' }],
      containerStatuses: [{ name: 'app', ready: !isCrashing, restartCount: pod.restarts, state }],
    },
  });
}

export function batchOf(pods: ModelPod[]): RowBatch {
  const builder = new BatchBuilder(PODS);
  for (const pod of pods) {
    const { cluster, namespace, name } = pod;
    const json = jsonOf(pod);
    builder.add({
      cluster,
      namespace,
      name,
      storageKey: '',
      type: pod.isDeleted ? 'DELETED' : 'MODIFIED',
      object: JSON.parse(json),
      bytes: Buffer.from(json),
    });
  }
  return builder.finish();
}

/** The pods that remain after these changes. */
export function survivors(changes: ModelPod[]): ModelPod[] {
  return [...new Map(changes.map((pod) => [keyOf(pod), pod])).values()].filter(
    (pod) => !pod.isDeleted,
  );
}

export function storeOf(pods: ModelPod[]): KindStore {
  const store = new KindStore();
  store.apply(batchOf(pods));
  return store;
}

export function planOf(parameters: Partial<WindowParameters>): Plan {
  const request = windowRequest.parse({ kind: 'pods', ...parameters });
  const schema = mergeSchemas([PODS]);
  return compilePlan(
    request,
    schema,
    new Keys({ kind: { id: 'pods' }, schema, openedAt: NOW }),
    NOW,
  );
}

/** What a caller with this scope sees of a store, within the request's clusters and namespaces. */
export function rowsOf(
  store: KindStore,
  parameters: Partial<WindowParameters> = {},
  scope: Scope = EVERYTHING,
) {
  const request = windowRequest.parse({ kind: 'pods', ...parameters });
  const labelled = CLUSTERS.map((name) => ({ name, labels: { long: `${name.length > 9}` } }));
  const clusters = clustersAskedAbout(request, labelled);
  const visibility = visibilityOf({ clusters, namespaces: request.namespace, scope });
  return Object.assign(new TableRows(store.table, store.bodies, visibility), {
    rowLog: store.rowLog,
  });
}
