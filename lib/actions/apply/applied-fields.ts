import { fingerprint } from '@/lib/actions/fingerprint';
import { FIELD_MANAGER } from '@/lib/api/values/actions';
import { isSameJson } from '@/lib/kube/diff/merge-patch';
import { parseLosslessJson } from '@/lib/kube/json';
import { isRecord, listAt, textAt, valueAt, type KubeObject } from '@/lib/kube/object';

/**
 * Stands for the fields that earlier applies from Fleetglass own, with their values. All users share
 * one field manager, so the cluster lets an apply replace or remove these without a conflict. An object
 * that does not exist has the fingerprint of one without such fields.
 */
export function appliedFingerprint(live: KubeObject | undefined, key: string): string {
  const entries = listAt(live, 'metadata', 'managedFields');
  const own = entries.find(
    (entry) =>
      textAt(entry, 'manager') === FIELD_MANAGER &&
      textAt(entry, 'operation') === 'Apply' &&
      !textAt(entry, 'subresource'),
  );
  if (!live || !own) return fingerprint(key, ['applied']);
  const sets = entries.map((entry) => valueAt(entry, 'fieldsV1'));
  const owned = ownedValues(live, valueAt(own, 'fieldsV1'), sets);
  return fingerprint(key, ['applied', live.metadata.uid, owned]);
}

/** What a field set selects of a value. `allSets` holds every manager's set at the same path. */
function ownedValues(value: unknown, set: unknown, allSets: unknown[]): unknown {
  const members = membersOf(set);
  if (members.length === 0) {
    // An empty set owns an atomic value, or only the presence of a map that others may fill.
    const isFilledByOthers = allSets.some((one) => membersOf(one).length > 0);
    return isFilledByOthers ? {} : value;
  }
  return members.map((member) => [
    member,
    ownedValues(
      valueOfMember(value, member),
      valueAt(set, member),
      allSets.map((one) => valueAt(one, member)),
    ),
  ]);
}

function membersOf(set: unknown): string[] {
  return Object.keys(isRecord(set) ? set : {})
    .filter((member) => member !== '.')
    .sort();
}

/** A member is `f:` and a field's name, `k:` and an item's keys, `v:` and an item, or `i:` and an index. */
function valueOfMember(value: unknown, member: string): unknown {
  const text = member.slice(2);
  if (member.startsWith('f:')) return valueAt(value, text);
  const items: unknown[] = Array.isArray(value) ? value : [];
  if (member.startsWith('i:')) return items[Number(text)];
  const wanted = parseLosslessJson(text);
  if (member.startsWith('v:') || !isRecord(wanted)) return wanted;
  return items.find((item) =>
    Object.entries(wanted).every(([name, one]) => isSameJson(valueAt(item, name), one)),
  );
}
