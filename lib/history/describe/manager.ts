import type { Step } from '@/lib/kube/diff/leaf-changes';
import { isRecord, textAt, valueAt, type KubeObject } from '@/lib/kube/object';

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
  before: KubeObject | undefined,
  after: KubeObject,
  written: Step[][],
): string | null {
  const earlier = new Set(entriesOf(before).map(identityOf));
  const isStatus = written.length > 0 && written.every(([first]) => first === 'status');
  const ranked = entriesOf(after)
    .map((entry) => ({
      entry,
      isOwner: written.some((steps) => owns(valueAt(entry, 'fieldsV1'), steps)),
      isFresh:
        !earlier.has(identityOf(entry)) && isStatus === (textAt(entry, 'subresource') === 'status'),
      time: timeOf(entry),
    }))
    .filter(({ isOwner, isFresh }) => isOwner || isFresh)
    .sort(
      (a, b) =>
        +b.isOwner - +a.isOwner ||
        +b.isFresh - +a.isFresh ||
        (before ? b.time - a.time : a.time - b.time),
    );
  return textAt(ranked[0]?.entry, 'manager') || null;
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
