import { createHmac } from 'node:crypto';
import { stringifyLosslessJson } from '@/lib/kube/json';

/** Stands for values that a user has reviewed. It is keyed, so it cannot be used to guess them. */
export function fingerprint(key: string, values: unknown[]): string {
  const hash = createHmac('sha256', key).update(stringifyLosslessJson(values));
  return hash.digest('base64url').slice(0, 16);
}
