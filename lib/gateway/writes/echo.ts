import { stamp } from '@/lib/gateway/reads/copier';
import type { KubeRequest } from '@/lib/gateway/request';
import { NOWHERE } from '@/lib/gateway/wire/resource-version';
import type { ResourceRoute } from '@/lib/gateway/wire/route';
import { isKubeObject, textAt } from '@/lib/kube/object';
import { kindId } from '@/lib/kube/reference';
import { isOlderVersion } from '@/lib/kube/versions';
import { waitWhile } from '@/lib/query/view';
import { parseAnswer } from '@/lib/sources/transport/client';
import { NO_SLOT } from '@/lib/storage/slot-index';

const PATIENCE_MS = 2000;

/**
 * A member's answer about one object, as a copy like those from the cache. After a write it waits
 * for the watch to bring the change back, so that the client's next list has it.
 */
export async function asCopy(
  { fleet, method, query }: KubeRequest,
  route: ResourceRoute,
  cluster: string,
  json: Buffer,
): Promise<Buffer> {
  const answer = parseAnswer(json);
  const object = isKubeObject(answer) ? answer : undefined;
  const { namespace } = route;
  const { name = route.name, resourceVersion = '', deletionTimestamp } = object?.metadata ?? {};
  const kind = fleet.kinds.get(kindId(route));
  const cached = () => {
    const slot = kind?.store.table.find({ cluster, namespace, name }) ?? NO_SLOT;
    if (!kind || slot === NO_SLOT) return undefined;
    const { table, log } = kind.store;
    const [uid, version] = [table.uid.read(slot), table.resourceVersion.read(slot)];
    return { uid, version, epoch: log.epoch, sequence: table.sequences[slot]! };
  };

  const isFollowed = (): boolean =>
    kind?.coverage([cluster], namespace ? [namespace] : []).clusters[0]?.state === 'live';
  const isBehind = (): boolean => {
    const row = cached();
    if (!row) return method !== 'DELETE' && !deletionTimestamp;
    // A deletion is answered with a Status or with the object's last state.
    if (method !== 'DELETE' || deletionTimestamp)
      return isOlderVersion(row.version, resourceVersion);
    return row.uid === (object?.metadata.uid ?? textAt(answer, 'details', 'uid'));
  };
  if (method !== 'GET' && !query.has('dryRun')) {
    await waitWhile(() => isFollowed() && isBehind(), PATIENCE_MS);
  }

  // A Scale has its owner's version, but is no copy of it.
  if (!object || route.subresource === 'scale') return json;
  const row = cached();
  const { epoch, sequence } = row?.version === resourceVersion ? row : NOWHERE;
  return stamp(json, { ...route, kind: object.kind ?? '' }, { cluster, epoch, sequence });
}
