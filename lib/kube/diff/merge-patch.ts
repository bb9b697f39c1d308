import { isRecord, valueAt } from '@/lib/kube/object';
import { leafChanges } from './leaf-changes';

/** JSON merge patches (RFC 7386): maps merge, null removes, and anything else replaces. */

export function isSameJson(left: unknown, right: unknown): boolean {
  return leafChanges(left, right).length === 0;
}

export function applyMergePatch(value: unknown, patch: unknown): unknown {
  if (!isRecord(patch)) return patch;
  const entries = new Map(Object.entries(isRecord(value) ? value : {}));
  for (const [key, change] of Object.entries(patch)) {
    if (change === null) entries.delete(key);
    else entries.set(key, applyMergePatch(entries.get(key), change));
  }
  return Object.fromEntries(entries);
}

/** The smallest patch that turns one map into the other. */
export function mergePatchOf(before: object, after: object): Record<string, unknown> {
  const keys = new Set([...Object.keys(before), ...Object.keys(after)]);
  return Object.fromEntries(
    [...keys].flatMap((key): [string, unknown][] => {
      const old = valueAt(before, key) ?? null;
      const now = valueAt(after, key) ?? null;
      if (!isRecord(old) || !isRecord(now)) return isSameJson(old, now) ? [] : [[key, now]];
      const inner = mergePatchOf(old, now);
      return Object.keys(inner).length > 0 ? [[key, inner]] : [];
    }),
  );
}
