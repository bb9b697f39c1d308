import { listAt, textAt, valueAt, type KubeObject } from './object';

const BUILT_IN_FIELDS = new Map([
  ['cronjobs.batch', 'suspend'],
  ['jobs.batch', 'suspend'],
  ['deployments.apps', 'paused'],
]);

/** The booleans of `spec` by which operators let an object be suspended. */
const CUSTOM_FIELDS = ['suspend', 'paused', 'suspended', 'pause'];

/** Whether the kind is one that can be suspended, or an operator's, whose schema decides. */
export function maySuspend(kind: string): boolean {
  const [, ...group] = kind.split('.');
  return BUILT_IN_FIELDS.has(kind) || (group.length > 1 && !kind.endsWith('.k8s.io'));
}

/** The field of `spec` that suspends the object, if its kind or the object itself shows that. */
export function suspendFieldOf(kind: string, object?: KubeObject): string | undefined {
  const isSwitch = (field: string): boolean => typeof valueAt(object, 'spec', field) === 'boolean';
  return BUILT_IN_FIELDS.get(kind) ?? CUSTOM_FIELDS.find(isSwitch);
}

/** The same from the OpenAPI schema of a kind. */
export function suspendFieldIn(schema: unknown): string | undefined {
  const fields = valueAt(schema, 'properties', 'spec', 'properties');
  return CUSTOM_FIELDS.find((field) => valueAt(fields, field, 'type') === 'boolean');
}

export function isFinishedJob(kind: string, object: KubeObject): boolean {
  const isEnd = (condition: unknown): boolean =>
    ['Complete', 'Failed'].includes(textAt(condition, 'type')) &&
    textAt(condition, 'status') === 'True';
  return kind === 'jobs.batch' && listAt(object, 'status', 'conditions').some(isEnd);
}
