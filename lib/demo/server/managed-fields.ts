import { timestamp } from '@/lib/demo/time';
import { leafChanges, type Step } from '@/lib/kube/diff/leaf-changes';
import { applyMergePatch } from '@/lib/kube/diff/merge-patch';
import { textAt, valueAt, type KubeObject } from '@/lib/kube/object';

/** The object with an entry that credits the changed fields to the manager. */
export function withManager(before: KubeObject, after: KubeObject, manager: string): unknown {
  const fieldsV1 = leafChanges(before, after)
    .filter((change) => change.after !== undefined && change.path !== 'metadata.generation')
    .map(({ steps }) => fieldSetOf(steps))
    .reduce(applyMergePatch, {});
  const entries = valueAt(after, 'metadata', 'managedFields');
  const others = (Array.isArray(entries) ? entries : []).filter(
    (entry) => textAt(entry, 'manager') !== manager,
  );
  const own = {
    manager,
    operation: 'Update',
    apiVersion: after.apiVersion,
    time: timestamp(Date.now()),
    fieldsType: 'FieldsV1',
    fieldsV1,
  };
  return { ...after, metadata: { ...after.metadata, managedFields: [...others, own] } };
}

/** A manager owns all of a list whose items have no names. */
function fieldSetOf([step, ...rest]: Step[]): unknown {
  if (step === undefined || typeof step === 'number') return {};
  const key = typeof step === 'string' ? `f:${step}` : `k:${JSON.stringify(step)}`;
  return { [key]: fieldSetOf(rest) };
}
