import { waitUntil } from '@/lib/async/changes';
import type { Write, WriteFailure } from '@/lib/controllers/protocol';
import { textAt } from '@/lib/kube/object';
import { kindId, resourcePath, type ServedResource } from '@/lib/kube/reference';
import type { Readers } from '@/lib/query/readers';
import { NO_API_SERVER } from '@/lib/sources/cluster-config';
import { toSourceError } from '@/lib/sources/source-error';
import type { StoredRow } from '@/lib/storage/row';

const READ_YOUR_WRITES_MS = 5000;

/**
 * Sends a controller's write straight to the cluster. It resolves once the watch has brought the
 * change back, so the next reconcile does not repeat it.
 */
export async function writeToCluster(
  readers: Readers,
  clusterName: string,
  served: ServedResource,
  write: Write,
): Promise<WriteFailure | undefined> {
  const isCreate = write.verb === 'create';
  const { namespace = '', name } = isCreate ? write.object.metadata : write.key;
  const cached = (): StoredRow | undefined => {
    const rows = readers.openUnrestricted(kindId(served));
    const slot = rows?.find({ cluster: clusterName, namespace, name });
    return slot === undefined ? undefined : rows!.get(slot);
  };
  const what = `cannot ${write.verb} ${served.kind} ${name}`;
  const cluster = readers.clusters.find(clusterName);
  if (cluster && !cluster.capabilities.writes)
    return { message: `${what}: the cluster ${NO_API_SERVER}` };
  if (!cluster?.connection?.client)
    return { message: `${what}: ${cluster?.status.message ?? 'the cluster is gone'}` };

  const before = cached();
  if (isCreate && before)
    return { message: `${what}: one of that name exists, and is not ours to replace` };
  try {
    const answer = await cluster.connection.client.json({
      method: isCreate ? 'POST' : 'DELETE',
      path: resourcePath(served, namespace, isCreate ? '' : name),
      query: isCreate ? { fieldManager: 'fleetglass' } : {},
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify(isCreate ? write.object : { preconditions: { uid: write.uid } }),
      signal: cluster.connection.signal,
    });
    const isPending = isCreate
      ? (): boolean => cached()?.uid !== textAt(answer, 'metadata', 'uid')
      : (): boolean => before !== undefined && cached()?.resourceVersion === before.resourceVersion;
    await waitUntil(() => !isPending() || !cluster.connection, {
      changes: readers.changes,
      clock: readers.clock,
      timeoutMs: READ_YOUR_WRITES_MS,
    });
    return undefined;
  } catch (error) {
    const { status, message } = toSourceError(error);
    return !isCreate && status === 404 ? undefined : { status, message: `${what}: ${message}` };
  }
}
