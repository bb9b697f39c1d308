import type { Step } from '@/lib/kube/diff/leaf-changes';
import { isRecord, textAt, valueAt, type KubeObject } from '@/lib/kube/object';
import type { ObjectText } from './object-text';

function entriesOf(object: KubeObject | undefined): unknown[] {
  const entries = valueAt(object, 'metadata', 'managedFields');
  return Array.isArray(entries) ? entries : [];
}

const identityOf = (entry: unknown): string =>
  ['manager', 'operation', 'subresource', 'time'].map((key) => textAt(entry, key)).join('\n');

const timeOf = (entry: unknown): number => Date.parse(textAt(entry, 'time')) || 0;

/**
 * False only if managedFields shows that no owner of this field took part in the update. Its times
 * have whole seconds, so the latest writer may have written again.
 */
export function mayHaveWritten(before: KubeObject, after: KubeObject, steps: Step[]): boolean {
  const earlier = new Set(entriesOf(before).map(identityOf));
  const latest = Math.max(...entriesOf(after).map(timeOf));
  const owners = entriesOf(after).filter((entry) => owns(valueAt(entry, 'fieldsV1'), steps));
  const isRecent = (entry: unknown): boolean =>
    !earlier.has(identityOf(entry)) || timeOf(entry) === latest;
  return owners.length === 0 || owners.some(isRecent);
}

/**
 * The field manager that wrote these fields. A writer comes to own what it sets, and its entry gets
 * a new time. Of one that only removes fields, Kubernetes may keep no trace; then this is null.
 */
export function managerOf(
  readBefore: (() => KubeObject) | undefined,
  after: KubeObject,
  written: Step[][],
): string | null {
  const owners = entriesOf(after).filter((entry) => ownsAny(entry, written));
  if (owners.length === 1) return nameOf(owners[0]);

  const earlier = new Set(entriesOf(readBefore?.()).map(identityOf));
  const isStatus = written.length > 0 && written.every(([first]) => first === 'status');
  const isFresh = (entry: unknown): boolean =>
    !earlier.has(identityOf(entry)) && isStatus === (textAt(entry, 'subresource') === 'status');
  const ranked = (owners.length > 0 ? owners : entriesOf(after).filter(isFresh)).sort(
    (a, b) =>
      +isFresh(b) - +isFresh(a) || (readBefore ? timeOf(b) - timeOf(a) : timeOf(a) - timeOf(b)),
  );
  return nameOf(ranked[0]);
}

/** `managerOf` for fields of the status. It mostly needs to parse just one entry of `managedFields`. */
export function statusManagerOf(
  before: ObjectText,
  after: ObjectText,
  written: Step[][],
): string | null {
  const entry = after.soleStatusEntry();
  if (ownsAny(entry, written)) return nameOf(entry);
  return managerOf(() => before.withMetadata(), after.withMetadata(), written);
}

const nameOf = (entry: unknown): string | null => textAt(entry, 'manager') || null;

function ownsAny(entry: unknown, written: Step[][]): boolean {
  const set = valueAt(entry, 'fieldsV1');
  return written.some((steps) => owns(set, steps));
}

function owns(set: unknown, [step, ...rest]: Step[]): boolean {
  if (!isRecord(set)) return false;
  if (step === undefined) return true;
  if (typeof step === 'string' && `f:${step}` in set) return ownsWithin(set[`f:${step}`], rest);
  const isItem = (key: string): boolean =>
    typeof step === 'number'
      ? /^[kvi]:/.test(key)
      : typeof step === 'object' &&
        key.startsWith('k:') &&
        (!key.includes('"name":') || key.includes(`"name":${JSON.stringify(step.name)}`));
  return Object.keys(set).some((key) => isItem(key) && ownsWithin(set[key], rest));
}

/** An empty set owns the whole value, as with an atomic list. */
function ownsWithin(set: unknown, rest: Step[]): boolean {
  return isRecord(set) && (Object.keys(set).length === 0 || owns(set, rest));
}
