import type { FieldChange } from '@/lib/api/features/changes';
import { isManifestCopy, redactAt } from '@/lib/history/redact/objects';
import { leafChanges, ORDER_STEP, type LeafChange } from '@/lib/kube/diff/leaf-changes';
import { isRecord, type KubeObject } from '@/lib/kube/object';

const MOST_FIELDS = 100;
const LONGEST_VALUE = 4096;

/** Controllers keep their own state and their locks in these annotations. */
const BOOKKEEPING =
  /^(deployment\.kubernetes\.io\/|control-plane\.alpha\.kubernetes\.io\/leader$|endpoints\.kubernetes\.io\/last-change-trigger-time$|autoscaling\.alpha\.kubernetes\.io\/(conditions|current-metrics)$|cluster-autoscaler\.kubernetes\.io\/last-updated$|deprecated\.daemonset\.template\.generation$)/;

const HEARTBEAT = /^(renewTime|acquireTime)$|heartbeat(Time|stamp)?$/i;

/** In a status, times and ids say only that something happened. */
const STATUS_NOISE = /(Time|Timestamp|At|ID|observedGeneration)$/;

/** The object without its bookkeeping, and without copies of its manifest. */
export function keptOf(object: KubeObject): KubeObject {
  const { annotations, managedFields, ...metadata } = object.metadata as KubeObject['metadata'] & {
    managedFields?: unknown;
  };
  const kept = Object.entries(isRecord(annotations) ? annotations : {}).filter(
    ([key]) => !isManifestCopy(key),
  );
  return {
    ...object,
    metadata: kept.length > 0 ? { ...metadata, annotations: Object.fromEntries(kept) } : metadata,
  };
}

/** The part of an object that users write. */
export function writtenOf(object: KubeObject): object {
  const { apiVersion, kind, status, metadata, ...rest } = keptOf(object);
  const {
    labels = {},
    annotations = {},
    deletionTimestamp,
    finalizers,
    ownerReferences,
  } = metadata;
  const meant = Object.entries(annotations).filter(([key]) => !BOOKKEEPING.test(key));
  const owners = Array.isArray(ownerReferences) ? ownerReferences : undefined;
  return {
    ...rest,
    metadata: {
      labels,
      annotations: Object.fromEntries(meant),
      deletionTimestamp,
      finalizers,
      ownerReferences: owners?.map(({ kind, name }) => ({ kind, name })),
    },
  };
}

const endsIn = (pattern: RegExp, { steps }: LeafChange): boolean => {
  const last = steps.at(-1);
  return typeof last === 'string' && pattern.test(last);
};

export function writtenChanges(before: object, after: object): LeafChange[] {
  return leafChanges(before, after).filter((change) => !endsIn(HEARTBEAT, change));
}

/** Conditions are told apart by type, as other lists' items are by name. */
export function statusOf(status: unknown): object {
  if (!isRecord(status) || !Array.isArray(status.conditions)) return { status };
  const byType = status.conditions.filter(isRecord).map(({ type, ...rest }) => [`${type}`, rest]);
  return { status: { ...status, conditions: Object.fromEntries(byType) } };
}

export function statusChanges(before: object, after: object): LeafChange[] {
  return leafChanges(before, after).filter((change) => !endsIn(STATUS_NOISE, change));
}

/** The changes as they are stored. Values are redacted after the comparison, so a hidden one still shows as changed. */
export function storedFields(
  kind: string,
  changes: LeafChange[],
  before: object,
  after: object,
): { fields: FieldChange[]; moreFields: number } {
  const fields = changes.slice(0, MOST_FIELDS).map(({ path, steps, ...values }) => {
    const side = (value: unknown, object: object): unknown => {
      if (value === undefined || value === null || steps.at(-1) === ORDER_STEP)
        return value ?? null;
      return redactAt(kind, object, steps);
    };
    const from = side(values.before, before);
    const to = side(values.after, after);
    return { path, before: shortened(from, to), after: shortened(to, from) };
  });
  return { fields, moreFields: changes.length - fields.length };
}

/** Shortens a long text to the part around where it first differs from the other. */
function shortened(value: unknown, other: unknown): unknown {
  if (typeof value === 'bigint') return `${value}`;
  if (typeof value !== 'string' || value.length <= LONGEST_VALUE) return value;
  let same = 0;
  if (typeof other === 'string') while (same < value.length && value[same] === other[same]) same++;
  const start = Math.max(0, same - LONGEST_VALUE / 8);
  const end = start + LONGEST_VALUE;
  return `${start > 0 ? '…' : ''}${value.slice(start, end)}${end < value.length ? '…' : ''}`;
}
