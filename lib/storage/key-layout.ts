import type { GroupResource, ObjectIdentity } from '@/lib/kube/reference';

/** The only place where the keys of one kind are joined or split. */
export interface KeyLayout {
  keyOf(identity: ObjectIdentity): string;
  /** Undefined for a key that is not of this kind. */
  identityOf(key: string): ObjectIdentity | undefined;
}

/**
 * `/{group}/{resource}/clusters/{cluster}/[{namespace}/]{name}`, with `core` for the empty group.
 * A key is read after its known prefix, so a resource that is itself called `clusters` is safe.
 */
export function keyLayout({ group, resource }: GroupResource): KeyLayout {
  const prefix = `/${escape(group || 'core')}/${escape(resource)}/clusters/`;
  return {
    keyOf: ({ cluster, namespace, name }) =>
      `${prefix}${escape(cluster)}/${namespace && `${escape(namespace)}/`}${escape(name)}`,
    identityOf(key) {
      if (!key.startsWith(prefix)) return undefined;
      const [cluster, second, third, extra] = key.slice(prefix.length).split('/').map(unescape);
      if (!cluster || second === undefined || extra !== undefined) return undefined;
      if (third === undefined) return { cluster, namespace: '', name: second };
      return { cluster, namespace: second, name: third };
    },
  };
}

/**
 * Escapes only the separator and the escape character, so that any string survives and keys stay
 * legible.
 */
function escape(part: string): string {
  const isPlain = !part.includes('%') && !part.includes('/');
  return isPlain ? part : part.replace(/[%/]/g, encodeURIComponent);
}

function unescape(part: string): string {
  return part.includes('%') ? part.replace(/%2[5F]/g, decodeURIComponent) : part;
}
