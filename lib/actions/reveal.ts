import { isUtf8 } from 'node:buffer';
import type { Caller } from '@/lib/access/caller';
import { ApiError } from '@/lib/api/errors';
import type { RevealedValue, RevealRequest } from '@/lib/api/features/actions';
import type { Clusters } from '@/lib/clusters/cluster-set';
import { valueAt } from '@/lib/kube/object';
import { toApiError } from '@/lib/sources/source-error';
import type { Audit } from './audit';
import { Remote } from './remote';

export function isText(bytes: Buffer): boolean {
  return isUtf8(bytes) && !bytes.includes(0);
}

/** One value of a Secret, read from its cluster now and kept nowhere. */
export async function reveal(
  { clusters, audit, signal }: { clusters: Clusters; audit: Audit; signal: AbortSignal },
  { key, ...identity }: RevealRequest,
  caller: Caller,
): Promise<RevealedValue> {
  const target = { ...identity, kind: 'secrets' };
  const remote = new Remote(caller, clusters.get(target.cluster), signal);
  const detail = `The value of ${key}.`;
  return audit.track(caller, { ...target, via: 'api', action: 'reveal', detail }, async () => {
    const secret = await remote.get(target).catch((error: unknown) => {
      throw toApiError(error, `In cluster "${target.cluster}"`);
    });
    const encoded = valueAt(secret, 'data', key);
    if (encoded === undefined) throw new ApiError('not-found', `The Secret has no key "${key}".`);
    const bytes = Buffer.from(String(encoded ?? ''), 'base64');
    const isBinary = !isText(bytes);
    return { value: bytes.toString(isBinary ? 'base64' : 'utf8'), isBinary };
  });
}
