import type { Coverage } from '@/lib/api/coverage';
import { ApiError } from '@/lib/api/errors';
import type { ObjectRequest } from '@/lib/api/parameters';
import type { Cluster } from '@/lib/clusters/cluster';
import type { KubeObject } from '@/lib/kube/object';
import type { Call, Services } from '@/lib/operations/operation';
import { type OBJECT_PARTS, readObject } from '@/lib/tables/read-object';

/** The object whose usage is asked for. The caller may get it. */
export interface Subject {
  cluster: Cluster;
  /** The kind's id. */
  kind: string;
  /** Empty for a cluster-scoped object. */
  namespace: string;
  name: string;
  object: KubeObject;
  coverage: Coverage;
}

/** Throws as `/api/object` does, and for a kind that is not among `kinds`. */
export async function readSubject(
  request: ObjectRequest,
  kinds: string[],
  call: Call<typeof OBJECT_PARTS>,
  services: Services,
): Promise<Subject> {
  const cluster = services.readers.clusters.get(request.cluster);
  const { id: kind, namespaced } = await services.readers.findKind(request.kind);
  if (!kinds.includes(kind)) {
    throw new ApiError('bad-request', `kind must be one of ${kinds.join(', ')}, but is ${kind}.`);
  }
  const answer = await readObject({ ...request, kind }, call, services);
  const { object, coverage } = JSON.parse(answer) as Pick<Subject, 'object' | 'coverage'>;
  const namespace = namespaced ? request.namespace : '';
  return { cluster, kind, namespace, name: request.name, object, coverage };
}
