import { isRecord } from '@/lib/kube/object';

/** What turns one JSON value into another. */
export type Patch =
  | { value: unknown }
  /** The fields that changed. The object keeps its keys and their order. */
  | { fields: Record<string, Patch> }
  /** The new list, in order. */
  | { items: ItemPatch[] };

/** `from` is an index in the list as it was. */
export type ItemPatch =
  { value: unknown } | { from: number; count: number } | { from: number; patch: Patch };

/** The first of these that an item of a list has tells it from the others, however the list is ordered. */
const IDENTITY_FIELDS = ['id', 'uid', 'cluster', 'name', 'at'];
const PLACE_FIELDS = ['kind', 'namespace', 'name'];

/** Undefined if the two are equal as JSON. It takes linear time. */
export function diffJson(before: unknown, after: unknown): Patch | undefined {
  if (before === after) return undefined;
  if (Array.isArray(before) && Array.isArray(after)) return diffLists(before, after);
  if (!isRecord(before) || !isRecord(after)) return { value: after ?? null };
  const keys = keysOf(after);
  const oldKeys = keysOf(before);
  const hasSameKeys =
    keys.length === oldKeys.length && keys.every((key, at) => key === oldKeys[at]);
  if (!hasSameKeys) return { value: after };
  const changed: [string, Patch][] = [];
  for (const key of keys) {
    const patch = diffJson(before[key], after[key]);
    if (patch) changed.push([key, patch]);
  }
  return changed.length > 0 ? { fields: Object.fromEntries(changed) } : undefined;
}

/** Whatever the patch does not touch keeps its identity, so a view can skip it. */
export function applyPatch(before: unknown, patch: Patch): unknown {
  if ('value' in patch) return patch.value;
  if ('fields' in patch) {
    const { fields } = patch;
    return Object.fromEntries(
      Object.entries(before as object).map(([key, value]) => [
        key,
        Object.hasOwn(fields, key) ? applyPatch(value, fields[key]!) : value,
      ]),
    );
  }
  const items = before as unknown[];
  return patch.items.flatMap((item) => {
    if ('value' in item) return [item.value];
    if ('patch' in item) return [applyPatch(items[item.from], item.patch)];
    return items.slice(item.from, item.from + item.count);
  });
}

function keysOf(record: Record<string, unknown>): string[] {
  return Object.keys(record).filter((key) => record[key] !== undefined);
}

function identityOf(item: unknown, index: number): unknown {
  if (!isRecord(item)) return Array.isArray(item) ? index : item;
  const field = IDENTITY_FIELDS.find((one) => item[one] !== undefined);
  if (field === undefined) return index;
  return `${item[field]} ${PLACE_FIELDS.map((one) => item[one])}`;
}

function diffLists(before: unknown[], after: unknown[]): Patch | undefined {
  let places: Map<unknown, number> | undefined;
  const items: ItemPatch[] = [];
  after.forEach((item, index) => {
    const identity = identityOf(item, index);
    const isInPlace = index < before.length && identityOf(before[index], index) === identity;
    if (!isInPlace) places ??= new Map(before.map((one, at) => [identityOf(one, at), at]));
    const from = isInPlace ? index : places!.get(identity);
    if (from === undefined) return void items.push({ value: item ?? null });
    const patch = diffJson(before[from], item);
    const last = items.at(-1);
    if (patch) items.push('value' in patch ? patch : { from, patch });
    else if (last && 'count' in last && last.from + last.count === from) last.count++;
    else items.push({ from, count: 1 });
  });
  const [first = { from: 0, count: 0 }, second] = items;
  const isSame = !second && 'count' in first && first.from === 0 && first.count === before.length;
  return isSame ? undefined : { items };
}
