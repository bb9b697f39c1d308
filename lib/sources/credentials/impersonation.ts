import type { UserConfig } from '@/lib/sources/cluster-config';
import type { Credentials } from './credentials';

type Headers = Credentials['headers'];
type Impersonated = Pick<Required<UserConfig>['impersonate'], 'user' | 'groups'> &
  Partial<UserConfig['impersonate']>;

/**
 * Returns the headers with impersonation of this user, in place of any impersonation that they had.
 */
export function impersonating(given: Headers, { user, uid, groups, extra }: Impersonated): Headers {
  const kept = Object.entries(given).filter(([name]) => !name.startsWith('impersonate-'));
  const headers: Headers = { ...Object.fromEntries(kept), 'impersonate-user': asBytes(user) };
  if (uid) headers['impersonate-uid'] = asBytes(uid);
  if (groups.length > 0) headers['impersonate-group'] = groups.map(asBytes);
  for (const [key, values] of Object.entries(extra ?? {})) {
    headers[`impersonate-extra-${asHeaderName(key)}`] = values.map(asBytes);
  }
  return headers;
}

function asHeaderName(key: string): string {
  return encodeURIComponent(key).replaceAll('(', '%28').replaceAll(')', '%29');
}

/** Node writes one byte for each character of a header, and Kubernetes reads them as UTF-8. */
function asBytes(text: string): string {
  return Buffer.from(text).toString('latin1');
}
