import { createHash } from 'node:crypto';
import type { Permissions } from '@/lib/access/scope';
import type { CompareRequest, Comparison } from '@/lib/api/compare';
import { ApiError } from '@/lib/api/errors';
import type { KindInfo } from '@/lib/api/fleet';
import type { Fleet } from '@/lib/cache/fleet';
import { BUILT_IN_RULES } from '@/lib/kinds';
import { AUTOSCALERS } from '@/lib/kinds/autoscaling';
import { stringifyLosslessJson } from '@/lib/kube/json';
import { isSecretKind } from '@/lib/kube/secret';
import { SCALED_KINDS } from '@/lib/kube/workloads';
import { oneOf } from '@/lib/query/filter';
import { KindSlice, parseBody } from '@/lib/query/kind-slice';
import { findKind, waitWhile } from '@/lib/query/view';
import { portable, type Portable } from '@/lib/scatter/portable';
import type { Block, Body } from '@/lib/storage/bodies/block';
import { essenceOf } from './essence';

export interface ComparePart extends Pick<Comparison, 'kind' | 'valuesHidden' | 'coverage'> {
  digests: [cluster: string, digest: string][];
  /** One copy of each variant. */
  bodies: [digest: string, json: Portable][];
}

/** `autoscaled` has the clusters in which an autoscaler targets the object. */
export type PartRequest = CompareRequest & { autoscaled: string[] };

/** The last digest of each body, so that following an object unpacks only the copies that change. */
const digests = new WeakMap<Block, { rules: string; digest: string }[]>();

/** Opens the object's namespace of a kind, and gives its clusters the time that the request allows. */
async function syncedSlice(
  fleet: Fleet,
  info: KindInfo,
  { cluster, namespace, wait }: CompareRequest,
  permissions: Permissions,
): Promise<KindSlice> {
  const open = (): KindSlice =>
    new KindSlice(fleet, info, { cluster, namespace: [namespace] }, permissions);
  const isSyncing = (): boolean => open().coverage.clusters.some((one) => one.state === 'syncing');
  await waitWhile(isSyncing, wait * 1000);
  return open();
}

/** The clusters in which this replica's share has an autoscaler that targets the object. */
export async function autoscaledIn(
  fleet: Fleet,
  request: CompareRequest,
  permissions: Permissions,
): Promise<string[]> {
  const { id, kind, namespaced } = await findKind(fleet, request.kind);
  const mayScale = namespaced && (SCALED_KINDS.includes(id) || !BUILT_IN_RULES.has(id));
  const autoscalers = fleet.directory.served.find((info) => info.id === AUTOSCALERS);
  if (!mayScale || !autoscalers || !request.namespace) return [];
  const slice = await syncedSlice(fleet, autoscalers, request, permissions);
  const slots = slice.select(oneOf(slice.fieldOf('reference'), [`${kind}/${request.name}`]));
  return Array.from(slots, (slot) => slice.table.cluster.read(slot)!);
}

/** The copies of one object in this replica's share. */
export async function comparePart(
  fleet: Fleet,
  request: PartRequest,
  permissions: Permissions,
): Promise<ComparePart> {
  for (const cluster of request.cluster) fleet.clusters.get(cluster);
  const info = await findKind(fleet, request.kind);
  if (info.namespaced && !request.namespace) {
    throw new ApiError('bad-request', `namespace is required: ${info.id} are namespaced.`);
  }
  const namespace = info.namespaced ? request.namespace : '';
  const slice = await syncedSlice(fleet, info, request, permissions);
  const essence = essenceOf(info.id, request.ignore);
  const copies = slice.coverage.clusters.flatMap(({ name: cluster }) => {
    const slot = slice.find({ cluster, namespace, name: request.name });
    const body = slot === undefined ? undefined : slice.body(slot);
    if (!body) return [];
    const hasAutoscaler = request.autoscaled.includes(cluster);
    const rules = JSON.stringify([request.ignore, hasAutoscaler]);
    const digest = digestOf(body, rules, () => essence(parseBody(body), hasAutoscaler));
    return [{ cluster, body, digest }];
  });
  return {
    kind: info.id,
    valuesHidden: isSecretKind(info),
    coverage: slice.coverage,
    digests: copies.map(({ cluster, digest }) => [cluster, digest]),
    bodies: [...new Map(copies.map(({ digest, body }) => [digest, portable(body)]))],
  };
}

function digestOf(body: Body, rules: string, essence: () => unknown): string {
  const known = digests.get(body.block) ?? [];
  digests.set(body.block, known);
  if (known[body.place]?.rules !== rules) {
    const text = stringifyLosslessJson(essence());
    known[body.place] = { rules, digest: createHash('sha256').update(text).digest('base64') };
  }
  return known[body.place]!.digest;
}
