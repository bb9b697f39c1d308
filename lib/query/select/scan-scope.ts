import type { Grants } from '@/lib/access/scope';
import type { Table } from '@/lib/storage/table';

/** `scan` for the rows that lie within these clusters and namespaces. */
export function scanScope(
  { cluster, namespace }: Table,
  scope: Grants,
  slots: Uint32Array,
  into: Uint32Array,
): Uint32Array {
  const grants = cluster.dictionary.values.map((name) =>
    name === null ? undefined : scope.namespacesIn(name),
  );
  if (grants.every((grant, code) => grant === 'all' || cluster.dictionary.values[code] === null)) {
    return slots;
  }
  const width = namespace.dictionary.values.length;
  const none = new Uint8Array(width);
  const all = new Uint8Array(width).fill(1);
  const passes = grants.map((grant) => {
    if (grant === undefined || grant === 'all') return grant ? all : none;
    const some = new Uint8Array(width);
    for (const name of grant) some[namespace.dictionary.codeOf(name) ?? width] = 1;
    return some;
  });
  const clusters = cluster.codes;
  const namespaces = namespace.codes;
  let kept = 0;
  for (let index = 0; index < slots.length; index++) {
    const slot = slots[index]!;
    into[kept] = slot;
    kept += passes[clusters[slot]!]![namespaces[slot]!]!;
  }
  return into.subarray(0, kept);
}
