import type { Permissions } from '@/lib/access/scope';
import type { Readable, ReadableRequest } from '@/lib/api/readable';
import type { Readers } from '@/lib/query/readers';

/** Where the caller may list a kind. A paused table holds on to its rows, and drops those that are not among these. */
export async function readableIn(
  readers: Readers,
  request: ReadableRequest,
  permissions: Permissions,
): Promise<Readable> {
  const kind = await readers.findKind(request.kind);
  const { clusters, scope } = readers.target(kind, request, permissions);
  return {
    clusters: clusters.flatMap((name) => {
      const granted = scope.namespacesIn(name);
      return granted
        ? [{ name, namespaces: granted === 'all' ? granted : [...granted].sort() }]
        : [];
    }),
  };
}
