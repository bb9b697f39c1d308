import { textAt } from '@/lib/kube/object';
import { toSourceError } from '@/lib/sources/source-error';
import type { ClusterClient } from '@/lib/sources/transport/client';

/**
 * The uid of the kube-system namespace, which lasts as long as its cluster does. Null if the
 * server will not say, and undefined if it could not just now.
 */
export async function readClusterIdentity(
  client: ClusterClient,
  signal: AbortSignal,
): Promise<string | null | undefined> {
  try {
    const namespace = await client.json({ path: '/api/v1/namespaces/kube-system', signal });
    return textAt(namespace, 'metadata', 'uid') || null;
  } catch (error) {
    const { code } = toSourceError(error);
    return code === 'forbidden' || code === 'not-found' ? null : undefined;
  }
}
