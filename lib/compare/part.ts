import { createHash } from 'node:crypto';
import type { Permissions } from '@/lib/access/scope';
import { isSyncing } from '@/lib/api/coverage';
import { ApiError } from '@/lib/api/errors';
import type { CompareRequest, Comparison } from '@/lib/api/features/compare';
import type { KindInfo } from '@/lib/api/features/fleet';
import { BUILT_IN_RULES } from '@/lib/kinds';
import { AUTOSCALERS } from '@/lib/kinds/built-in/autoscaling';
import { stringifyLosslessJson } from '@/lib/kube/json';
import { isSecretKind } from '@/lib/kube/secrets/secret';
import { SCALED_KINDS } from '@/lib/kube/workloads';
import { parseBody } from '@/lib/query/bodies';
import { oneOf } from '@/lib/query/filter';
import { type KindReader, fieldOf } from '@/lib/query/reader';
import type { Readers } from '@/lib/query/readers';
import { portable, type Portable } from '@/lib/scatter/portable';
import type { Block, Body } from '@/lib/storage/bodies/block';
import { normalizerFor } from './normalize';

export interface ComparePart extends Pick<Comparison, 'kind' | 'valuesHidden' | 'coverage'> {
  digests: [cluster: string, digest: string][];
  /** One copy of each variant. */
  bodies: [digest: string, json: Portable][];
}

/** `autoscaled` has the clusters in which an autoscaler targets the object. */
export type PartRequest = CompareRequest & { autoscaled: string[] };

/** The last digest of each body, so that following an object unpacks only the copies that change. */
const digests = new WeakMap<Block, { rules: string; digest: string }[]>();

/** Opens a kind in the object's namespace, and gives its clusters the time that the request allows. */
async function openWhenSynced(
  readers: Readers,
  info: KindInfo,
  { cluster, namespace, wait }: CompareRequest,
  permissions: Permissions,
): Promise<KindReader> {
  const open = (): KindReader =>
    readers.startAndOpen(info, { cluster, namespace: [namespace] }, permissions);
  await readers.waitUntil(() => !isSyncing(open().coverage()), wait * 1000);
  return open();
}

/** The clusters in which this replica's share has an autoscaler that targets the object. */
export async function autoscaledIn(
  readers: Readers,
  request: CompareRequest,
  permissions: Permissions,
): Promise<string[]> {
  const { id, kind, namespaced } = await readers.findKind(request.kind);
  const mayScale = namespaced && (SCALED_KINDS.includes(id) || !BUILT_IN_RULES.has(id));
  const autoscalers = readers.directory.served.find((info) => info.id === AUTOSCALERS);
  if (!mayScale || !autoscalers || !request.namespace) return [];
  const reader = await openWhenSynced(readers, autoscalers, request, permissions);
  const slots = reader.select(oneOf(fieldOf(reader, 'reference'), [`${kind}/${request.name}`]));
  return Array.from(slots, (slot) => reader.column('cluster').read(slot));
}

/** The copies of one object in this replica's share. */
export async function comparePart(
  readers: Readers,
  request: PartRequest,
  permissions: Permissions,
): Promise<ComparePart> {
  readers.checkClusters(request);
  const info = await readers.findKind(request.kind);
  if (info.namespaced && !request.namespace) {
    throw new ApiError('bad-request', `namespace is required: ${info.id} are namespaced.`);
  }
  const namespace = info.namespaced ? request.namespace : '';
  const reader = await openWhenSynced(readers, info, request, permissions);
  const normalize = normalizerFor(info.id, request.ignore);
  const coverage = reader.coverage();
  const copies = coverage.clusters.flatMap(({ name: cluster }) => {
    const slot = reader.find({ cluster, namespace, name: request.name });
    const body = slot === undefined ? undefined : reader.body(slot);
    if (!body) return [];
    const hasAutoscaler = request.autoscaled.includes(cluster);
    const rules = JSON.stringify([request.ignore, hasAutoscaler]);
    const digest = digestOf(body, rules, () => normalize(parseBody(body), hasAutoscaler));
    return [{ cluster, body, digest }];
  });
  return {
    kind: info.id,
    valuesHidden: isSecretKind(info),
    coverage,
    digests: copies.map(({ cluster, digest }) => [cluster, digest]),
    bodies: [...new Map(copies.map(({ digest, body }) => [digest, portable(body)]))],
  };
}

function digestOf(body: Body, rules: string, normalize: () => unknown): string {
  const known = digests.get(body.block) ?? [];
  digests.set(body.block, known);
  if (known[body.place]?.rules !== rules) {
    const text = stringifyLosslessJson(normalize());
    known[body.place] = { rules, digest: createHash('sha256').update(text).digest('base64') };
  }
  return known[body.place]!.digest;
}
