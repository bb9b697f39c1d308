import { fingerprint } from '@/lib/actions/fingerprint';
import type { FieldConflictError } from '@/lib/actions/refusals';
import type { ActionTarget, FieldConflict } from '@/lib/api/features/actions';
import { FIELD_MANAGER } from '@/lib/api/values/actions';
import { listSome } from '@/lib/clusters/status';
import { groupByKey } from '@/lib/kube/group-by';
import { stringifyLosslessJson } from '@/lib/kube/json';
import { isRecord, valueAt, type KubeObject } from '@/lib/kube/object';

/** A fingerprint covers the field's value too, so a later change by its owner is a new conflict. */
export function conflictsOf(
  { conflicts }: FieldConflictError,
  live: KubeObject,
  key: string,
): FieldConflict[] {
  return conflicts.map(({ field, manager }) => {
    const values = ['apply', live.metadata.uid, field, manager, valueAtField(live, field)];
    return { field, manager, fingerprint: fingerprint(key, values) };
  });
}

/** The conflicts that the target has no leave to take over. */
export function unacceptedOf(conflicts: FieldConflict[], target: ActionTarget): FieldConflict[] {
  return conflicts.filter(({ fingerprint }) => !target.fingerprints?.includes(fingerprint));
}

function fieldsByManager(conflicts: FieldConflict[]): [manager: string, fields: string][] {
  return [...groupByKey(conflicts, ({ manager }) => manager)].map(([manager, own]) => [
    manager,
    listSome(own.map(({ field }) => field)),
  ]);
}

export function describeConflicts(conflicts: FieldConflict[]): string {
  return fieldsByManager(conflicts)
    .map(([manager, fields]) =>
      manager === FIELD_MANAGER
        ? `An edit or action in Fleetglass changed ${fields}.`
        : `The field manager ${manager} owns ${fields}.`,
    )
    .join(' ');
}

/** One sentence for each manager whose fields an apply has taken over. */
export function describeTakeovers(conflicts: FieldConflict[]): string[] {
  return fieldsByManager(conflicts).map(([manager, fields]) =>
    manager === FIELD_MANAGER
      ? `Took over ${fields}, which an edit or action in Fleetglass had changed.`
      : `Took over ${fields} from ${manager}.`,
  );
}

const LIST_STEP = /^\[((?:"(?:[^"\\]|\\.)*"|[^"\]])*)\]/;
const LIST_KEY = /([\w-]+)=("(?:[^"\\]|\\.)*"|[^,]*)/g;

/**
 * The value at a path such as `.spec.containers[name="app"].image`. Keys can hold dots, so the
 * object decides where each ends. Where the path cannot be followed, this is all that lies below.
 */
export function valueAtField(value: unknown, path: string): unknown {
  if (isRecord(value)) {
    const [key] = Object.keys(value)
      .filter((one) => path.startsWith(`.${one}`) && /^$|[.[]/.test(path.charAt(one.length + 1)))
      .sort((left, right) => right.length - left.length);
    return key === undefined ? value : valueAtField(value[key], path.slice(key.length + 1));
  }
  const step = LIST_STEP.exec(path);
  if (!Array.isArray(value) || !step) return value;
  const keys = [...step[1]!.matchAll(LIST_KEY)];
  const item: unknown = value.find(
    (one) =>
      keys.length > 0 &&
      keys.every(([, key, text]) => stringifyLosslessJson(valueAt(one, key!)) === text),
  );
  return item === undefined ? value : valueAtField(item, path.slice(step[0].length));
}
