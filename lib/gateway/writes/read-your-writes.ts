import type { WrittenObject } from '@/lib/gateway/reads/cache';
import { asFleetCopy } from '@/lib/gateway/reads/copier';
import type { KubeRequest } from '@/lib/gateway/request';
import { NOWHERE } from '@/lib/gateway/wire/resource-version';
import type { ResourceRoute } from '@/lib/gateway/wire/route';
import { isKubeObject, textAt } from '@/lib/kube/object';
import { kindId } from '@/lib/kube/reference';
import { parseAnswer } from '@/lib/sources/transport/client';

/**
 * Turns a cluster's answer about one object into a copy like those from the cache. After a write it
 * waits for the watch to bring the change back, so that the client's next list has it.
 */
export async function asCopy(
  { cache, caller, method, query }: KubeRequest,
  route: ResourceRoute,
  cluster: string,
  json: Buffer,
): Promise<Buffer> {
  const answer = parseAnswer(json);
  const object = isKubeObject(answer) ? answer : undefined;
  const { namespace } = route;
  const { name = route.name, resourceVersion = '', deletionTimestamp } = object?.metadata ?? {};
  // A deletion is answered with a Status or with the object's last state.
  const uid = object?.metadata.uid ?? textAt(answer, 'details', 'uid');
  const isWrite = method !== 'GET' && !query.has('dryRun') && uid !== '';
  const effect = deletionTimestamp ? 'mark' : method === 'DELETE' ? 'absence' : 'version';
  const written: WrittenObject = {
    kind: kindId(route),
    cluster,
    namespace,
    name,
    uid,
    resourceVersion,
  };
  const position = await cache.readYourWrite(
    { ...written, awaited: isWrite ? effect : undefined },
    caller,
  );

  // A Scale has its owner's version, but is no copy of it.
  if (!object || route.subresource === 'scale') return json;
  return asFleetCopy(
    json,
    { ...route, kind: object.kind ?? '' },
    { cluster, ...(position ?? NOWHERE) },
  );
}
