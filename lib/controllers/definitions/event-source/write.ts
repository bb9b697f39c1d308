import { createHash } from 'node:crypto';
import type { Context, DerivedEventType, Owned, OwnedKind } from '@/lib/controllers/definition';
import { isRecord, textAt, valueAt, type KubeObject } from '@/lib/kube/object';
import { apiVersionOf, type ServedResource } from '@/lib/kube/reference';

export const EVENT_TYPES: OwnedKind = {
  crd: 'eventtypes.eventing.knative.dev',
  versions: ['v1beta2', 'v1beta1', 'v1beta3'],
  ownerLabel: 'eventing.knative.dev/sourceName',
};

/** Records the spec that was requested, since a server may default or prune any part of it. */
const SPEC_HASH = 'fleetglass.io/spec-hash';

/** Makes these the source's EventTypes. Their specs are immutable, so a changed one is replaced. */
export async function writeEventTypes(
  source: KubeObject,
  types: DerivedEventType[],
  { served, crd, owned }: Pick<Context, 'served' | 'crd'> & { owned: Owned },
): Promise<void> {
  const { namespace = '', name, uid } = source.metadata;
  const wanted = new Map(
    types.map((one) => [one.name, objectFor(one, source, served, owned.served)]),
  );
  const existing = (await owned.list({ namespace, name })).filter(({ metadata }) =>
    metadata.ownerReferences?.some((owner) => owner.controller && owner.uid === uid),
  );
  const writes: (() => Promise<void>)[] = [];
  for (const object of existing) {
    const desired = wanted.get(object.metadata.name);
    // The garbage collector cannot find an owner at a version that is no longer served.
    const owner = object.metadata.ownerReferences!.find(({ controller }) => controller)!;
    const isCollectable = crd.servedVersions.includes(owner.apiVersion.split('/').at(-1)!);
    const isKept = desired && isCollectable && isAsDesired(object, desired);
    if (!isKept && !object.metadata.deletionTimestamp) writes.push(() => owned.delete(object));
    // An object that a finalizer holds is created again after it has been deleted.
    if (isKept || object.metadata.deletionTimestamp) wanted.delete(object.metadata.name);
  }
  for (const object of wanted.values()) writes.push(() => owned.create(object));

  // One failed write does not stop the others.
  const errors: unknown[] = [];
  for (const write of writes) await write().catch((error: unknown) => errors.push(error));
  if (errors.length > 0) throw errors[0];
}

function objectFor(
  type: DerivedEventType,
  source: KubeObject,
  sourceKind: ServedResource,
  kind: ServedResource,
): KubeObject {
  const { name, uid = '' } = source.metadata;
  const owner = { apiVersion: apiVersionOf(sourceKind), kind: sourceKind.kind, name, uid };
  // To block its owner's deletion too, it could need permission to update that owner's finalizers.
  const ownerReferences = [{ ...owner, controller: true }];
  const spec = specFor(type, valueAt(source, 'spec', 'sink', 'ref'), kind.version);
  const hashed = JSON.stringify([type.description, type.sink]);
  return {
    apiVersion: apiVersionOf(kind),
    kind: kind.kind,
    metadata: {
      name: type.name,
      namespace: type.namespace,
      ownerReferences,
      labels: { [EVENT_TYPES.ownerLabel]: name },
      annotations: { [SPEC_HASH]: createHash('sha256').update(hashed).digest('hex').slice(0, 16) },
    },
    spec,
  };
}

function specFor(derived: DerivedEventType, reference: unknown, version: string): object {
  const { type, sink } = derived;
  const source = derived.source || undefined;
  const schema = derived.schema || undefined;
  const description = derived.description || undefined;
  if (version === 'v1beta2') return { type, source, schema, description, reference };
  if (version === 'v1beta1') {
    const broker = sink.kind === 'Broker' ? sink.name : undefined;
    return { type, source, schema, description, reference, broker };
  }
  // From v1beta3 on these are attributes, of which Knative demands the first four.
  const attributes = [
    { name: 'type', required: true, value: type },
    { name: 'source', required: true, value: source },
    { name: 'specversion', required: true },
    { name: 'id', required: true },
    ...(schema ? [{ name: 'schemadata', required: false, value: schema }] : []),
  ];
  return { reference, description, attributes };
}

/** The name already covers the type, source and schema, and the hash covers the other fields. */
function isAsDesired(existing: KubeObject, desired: KubeObject): boolean {
  const hash = existing.metadata.annotations?.[SPEC_HASH];
  if (hash !== undefined && hash !== desired.metadata.annotations?.[SPEC_HASH]) return false;
  if (hash !== undefined && existing.metadata.generation === 1) return true;
  // Without a matching hash, Knative's own controller created it or someone has edited it.
  const descriptions = [existing, desired].map((one) => textAt(one, 'spec', 'description'));
  return descriptions[0] === descriptions[1] && hasAll(existing.spec, desired.spec);
}

/** Ignores the fields that the desired value leaves unset, since they may have been defaulted. */
function hasAll(actual: unknown, desired: unknown): boolean {
  if (desired === undefined) return true;
  if (Array.isArray(desired)) {
    const items: unknown[] = Array.isArray(actual) ? actual : [];
    return desired.every((wanted) => items.some((item) => hasAll(item, wanted)));
  }
  if (!isRecord(desired)) return actual === desired;
  return Object.entries(desired).every(([key, value]) => hasAll(valueAt(actual, key), value));
}
