import { isRecord } from '@/lib/kube/object';

/**
 * Decides what each nested empty table, read as `[]`, stands for. Lua has one for both `{}` and
 * `[]`, so Karmada goes by the inputs: `{}` if one of them had that at the same path, list indices
 * aside; else `[]` if one had that; else nothing at all.
 */
export function resolveEmptyTables(value: unknown, inputs: unknown[] = []): unknown {
  const resolve = (child: unknown, peers: unknown[]): unknown[] => {
    if (!isEmptyList(child)) return [resolveEmptyTables(child, peers)];
    const candidates = peers.flatMap(withItems);
    if (candidates.some((peer) => isRecord(peer) && Object.keys(peer).length === 0)) return [{}];
    return candidates.some(isEmptyList) ? [[]] : [];
  };
  if (Array.isArray(value)) return value.flatMap((item) => resolve(item, inputs));
  if (!isRecord(value)) return value;

  const records = inputs.flatMap(withItems).filter(isRecord);
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, child]) => {
      if (typeof child !== 'object') return [[key, child]];
      const peers = records.filter((peer) => Object.hasOwn(peer, key)).map((peer) => peer[key]);
      return resolve(child, peers).map((kept) => [key, kept]);
    }),
  );
}

export function isEmptyList(value: unknown): boolean {
  return Array.isArray(value) && value.length === 0;
}

/** A list's items are at the same path as the list. */
function withItems(value: unknown): unknown[] {
  return Array.isArray(value) ? [value, ...value.flatMap(withItems)] : [value];
}
