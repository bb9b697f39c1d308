import { randomUUID } from 'node:crypto';
import { timestamp } from '@/lib/demo/time';
import { leafChanges, type Step } from '@/lib/kube/diff/leaf-changes';
import { applyMergePatch, isSameJson } from '@/lib/kube/diff/merge-patch';
import { parseLosslessJson, stringifyLosslessJson } from '@/lib/kube/json';
import { isKubeObject, isRecord, textAt, valueAt, type KubeObject } from '@/lib/kube/object';
import type { Exchange } from './exchange';
import { notFound, StatusError } from './status';
import type { Store } from './store';
import type { View } from './view';

/** A write that came over HTTP and was stored. `after` is undefined for a deletion or an eviction, and for a creation `before` is the new object too. */
export interface Write {
  kindId: string;
  before: KubeObject;
  after: KubeObject | undefined;
}

const SCALABLE = ['deployments.apps', 'replicasets.apps', 'statefulsets.apps'];

export function scaleOf(object: KubeObject, { kindId }: View): KubeObject {
  if (!SCALABLE.includes(kindId)) throw notFound();
  const { name, namespace, uid, resourceVersion } = object.metadata;
  return {
    kind: 'Scale',
    apiVersion: 'autoscaling/v1',
    metadata: { name, namespace, uid, resourceVersion },
    spec: { replicas: valueAt(object, 'spec', 'replicas') },
    status: { replicas: valueAt(object, 'status', 'replicas') ?? 0 },
  };
}

export function storedObject(view: View): KubeObject {
  const entry = view.collection.get(view.namespace, view.name);
  if (!entry) throw new StatusError(404, `${view.kindId} "${view.name}" not found`);
  return parseLosslessJson(view.object(entry)) as KubeObject;
}

const APPLY_PATCH = 'application/apply-patch+yaml';

const APPLY_WARNING = {
  warning:
    '299 - "This cluster is simulated. It merges the manifest without validating it, finds no field conflicts, and starts no pods for a new workload."',
};

/** Merge patches, creation, scaling, deletion and eviction, each with dry runs and preconditions. */
export class Writes {
  readonly listeners = new Set<(write: Write) => void>();

  constructor(private readonly store: Store) {}

  serve(exchange: Exchange, view: View, text: string): void {
    const body = parseBody(text);
    const request = `${exchange.method} ${view.subresource}`.trim();
    if (request === 'PATCH' || request === 'PATCH scale') return this.patch(exchange, view, body);
    if (request === 'POST' && !view.name) return this.create(exchange, view, body);
    if (request === 'DELETE') return this.remove(exchange, view, body);
    if (request !== 'POST eviction' || view.kindId !== 'pods') throw notFound();
    this.remove(exchange, view, valueAt(body, 'deleteOptions'));
  }

  private patch(exchange: Exchange, view: View, patch: unknown): void {
    const type = exchange.headers['content-type'];
    const isApply = type === APPLY_PATCH;
    if (!isApply && type !== 'application/merge-patch+json') {
      throw new StatusError(415, 'a simulated cluster takes merge patches and applies only');
    }
    const headers = isApply ? APPLY_WARNING : {};
    if (isApply && !view.collection.get(view.namespace, view.name)) {
      return this.create(exchange, view, patch, headers);
    }
    const before = storedObject(view);
    checkPreconditions(before, valueAt(patch, 'metadata'));
    const isScale = view.subresource === 'scale';
    const show = (object: KubeObject) => (isScale ? scaleOf(object, view) : object);
    const patched = isApply
      ? merged(before, withSecretData(patch))
      : applyMergePatch(show(before), patch);
    if (!isKubeObject(patched) || patched.metadata.name !== view.name) {
      throw new StatusError(422, 'metadata.name: field is immutable');
    }
    const wanted = isScale ? applyMergePatch(before, { spec: patched.spec }) : patched;
    const after = admitted(before, wanted as KubeObject);
    if (exchange.query.has('dryRun') || isSameJson(before, after)) {
      return exchange.send(200, stringifyLosslessJson(show(after)), headers);
    }
    const manager = exchange.query.get('fieldManager') ?? 'unknown';
    this.store.putRaw(view.kindId, stringifyLosslessJson(withManager(before, after, manager)));
    const stored = storedObject(view);
    exchange.send(200, stringifyLosslessJson(show(stored)), headers);
    this.announce({ kindId: view.kindId, before, after: stored });
  }

  private create(exchange: Exchange, view: View, body: unknown, headers = {}): void {
    const object = withSecretData(body);
    if (!isKubeObject(object)) throw new StatusError(422, 'metadata.name: Required value');
    const { kindId, namespace } = view;
    const { name } = object.metadata;
    if (view.collection.get(namespace, name))
      throw new StatusError(409, `${kindId} "${name}" already exists`);
    const metadata = {
      ...object.metadata,
      uid: randomUUID(),
      ...('spec' in object && { generation: 1 }),
    };
    if (exchange.query.has('dryRun')) {
      return exchange.send(201, stringifyLosslessJson({ ...object, metadata }), headers);
    }
    const stored = this.store.put(
      kindId,
      JSON.parse(stringifyLosslessJson({ ...object, metadata })),
    );
    exchange.send(201, JSON.stringify(stored), headers);
    this.announce({ kindId, before: stored, after: stored });
  }

  private remove(exchange: Exchange, view: View, options: unknown): void {
    const before = storedObject(view);
    checkPreconditions(before, valueAt(options, 'preconditions'));
    exchange.send(200, JSON.stringify({ kind: 'Status', apiVersion: 'v1', status: 'Success' }));
    if (exchange.query.has('dryRun') || valueAt(options, 'dryRun')) return;
    this.store.remove(view.kindId, view.namespace, view.name);
    this.announce({ kindId: view.kindId, before, after: undefined });
  }

  private announce(write: Write): void {
    for (const listener of this.listeners) listener(write);
  }
}

function parseBody(text: string): unknown {
  try {
    return parseLosslessJson(text || '{}');
  } catch {
    throw new StatusError(400, 'a simulated cluster reads JSON only');
  }
}

/** Like a server-side apply of fields that nobody owns: maps merge by key, and named items by name. */
function merged(live: unknown, applied: unknown): unknown {
  if (isRecord(live) && isRecord(applied)) {
    const entries = Object.entries(applied).map(([key, one]) => [
      key,
      merged(valueAt(live, key), one),
    ]);
    return { ...live, ...Object.fromEntries(entries) };
  }
  if (!Array.isArray(live) || !Array.isArray(applied)) return applied;
  return applied.map((item) => {
    const name = textAt(item, 'name');
    return name
      ? merged(
          live.find((one) => textAt(one, 'name') === name),
          item,
        )
      : item;
  });
}

function withSecretData(object: unknown): unknown {
  if (!isRecord(object) || object.kind !== 'Secret' || !isRecord(object.stringData)) return object;
  const encoded = Object.entries(object.stringData).map(([key, text]) => [
    key,
    Buffer.from(String(text)).toString('base64'),
  ]);
  return applyMergePatch(object, { stringData: null, data: Object.fromEntries(encoded) });
}

function checkPreconditions({ metadata }: KubeObject, preconditions: unknown): void {
  for (const field of ['uid', 'resourceVersion'] as const) {
    const wanted = textAt(preconditions, field);
    if (wanted && wanted !== metadata[field]) {
      throw new StatusError(409, `the object has been modified: its ${field} is not ${wanted}`);
    }
  }
}

/** Status is not written through the object, and a new spec is a new generation. */
function admitted(before: KubeObject, wanted: KubeObject): KubeObject {
  const { generation } = before.metadata;
  const isNewSpec = generation !== undefined && !isSameJson(before.spec, wanted.spec);
  const metadata = { ...wanted.metadata, ...(isNewSpec && { generation: generation + 1 }) };
  return { ...wanted, metadata, status: before.status };
}

/** The object with an entry that credits the changed fields to the manager. */
function withManager(before: KubeObject, after: KubeObject, manager: string): unknown {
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
