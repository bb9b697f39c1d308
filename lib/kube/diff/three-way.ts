import { isRecord, textAt, valueAt } from '@/lib/kube/object';
import { pathOf, type Step } from './leaf-changes';
import { isSameJson } from './merge-patch';

/** A field that both sides changed, each in its own way. */
export interface Conflict {
  path: string;
  /** The live value, which the draft's would replace. */
  value: unknown;
}

export interface Merged {
  /** The merged value. Fields that conflict have the draft's value. */
  value: unknown;
  conflicts: Conflict[];
  /** The paths of the named items that the draft changes or replaces, and that `live` lacks. */
  missing: string[];
}

type Items = Map<string, unknown>;

/**
 * Applies to `live` the changes that lead from `base` to `draft`, and copies nothing else from
 * them. Maps merge by key, and lists of named items by name. Any other list is one value, since its
 * items have no identity. Removing a map or a list of named items removes only what `base` had in
 * it.
 */
export function mergeThreeWay(base: unknown, draft: unknown, live: unknown): Merged {
  const conflicts: Conflict[] = [];
  const missing: string[] = [];

  function merge(old: unknown, mine: unknown, theirs: unknown, steps: Step[]): unknown {
    if (isSameJson(old, mine) || isSameJson(mine, theirs)) return theirs;
    if (isSameJson(old, theirs)) return mine;
    const last = steps.at(-1) ?? '';
    if (theirs === undefined && typeof last === 'object') {
      missing.push(pathOf(steps));
      return undefined;
    }
    // A named item is removed entirely or not at all, since it is invalid without its name.
    const isRemovedByKey = typeof last !== 'object' && isRecord(old ?? {});
    const myMap = isRemovedByKey ? (mine ?? {}) : mine;
    const theirMap = theirs ?? {};
    if (isRecord(myMap) && isRecord(theirMap)) {
      const keys = [theirMap, myMap, isRecord(old) ? old : {}].flatMap(Object.keys);
      const entries = [...new Set(keys)]
        .map((key) => [
          key,
          merge(valueAt(old, key), valueAt(mine, key), valueAt(theirs, key), [...steps, key]),
        ])
        .filter(([, value]) => value !== undefined);
      return entries.length > 0 || (mine && theirs) ? Object.fromEntries(entries) : undefined;
    }
    const [oldItems, myItems, theirItems] = [old, mine, theirs].map((list) => byName(list ?? []));
    if (oldItems && myItems && theirItems) {
      const items = mergeItems(oldItems, myItems, theirItems, steps);
      return items.length > 0 || (mine && theirs) ? items : undefined;
    }
    conflicts.push({ path: pathOf(steps), value: theirs });
    return mine;
  }

  function mergeItems(old: Items, mine: Items, theirs: Items, steps: Step[]): unknown[] {
    // If the draft replaces an item, as a rename does, the item that it replaces must still exist.
    if ([...mine.keys()].some((name) => !old.has(name) && !theirs.has(name))) {
      const replaced = [...old.keys()].filter((name) => !mine.has(name) && !theirs.has(name));
      missing.push(...replaced.map((name) => pathOf([...steps, { name }])));
    }
    return orderOf(old, mine, theirs)
      .map((name) => merge(old.get(name), mine.get(name), theirs.get(name), [...steps, { name }]))
      .filter((item) => item !== undefined);
  }

  return { value: merge(base, draft, live, []), conflicts, missing };
}

/** The live order, unless the draft reorders. A new item goes before the one that follows it. */
function orderOf(old: Items, mine: Items, theirs: Items): string[] {
  const myNames = [...mine.keys()];
  const kept = [...old.keys()].filter((name) => mine.has(name));
  const isReordered = myNames.filter((name) => old.has(name)).some((name, at) => name !== kept[at]);
  if (isReordered) return [...new Set([...myNames, ...theirs.keys()])];
  const order = [...theirs.keys()];
  let position = order.length;
  for (const name of myNames.toReversed()) {
    if (theirs.has(name)) position = order.indexOf(name);
    else order.splice(position, 0, name);
  }
  return order;
}

function byName(list: unknown): Items | undefined {
  if (!Array.isArray(list)) return undefined;
  const named = new Map(list.map((item: unknown) => [textAt(item, 'name'), item]));
  return named.size === list.length && !named.has('') ? named : undefined;
}
