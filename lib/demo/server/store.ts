import { randomUUID } from 'node:crypto';
import { timestamp } from '@/lib/demo/time';
import { isKubeObject, type KubeObject } from '@/lib/kube/object';
import { apiVersionOf, kindId } from '@/lib/kube/reference';
import { Collection, type Entry } from './collection';
import { withoutType, withResourceVersion, withType } from './json-text';
import {
  builtInKinds,
  DEFINITIONS,
  establishedStatus,
  kindDefinedBy,
  type SimulatedKind,
} from './kinds';

/** Just short of a fourth digit, so that a client which compares versions as text soon fails. */
const FIRST_VERSION = 990;

export interface StoredKind {
  kind: SimulatedKind;
  collection: Collection;
}

export interface StoreSnapshot {
  readonly version: number;
  readonly kinds: readonly { kind: SimulatedKind; entries: readonly Entry[] }[];
}

function preferredApiVersion({ group, versions }: SimulatedKind): string {
  return apiVersionOf({ group, version: versions[0] ?? 'v1' });
}

function parse(kind: SimulatedKind, entry: Entry): KubeObject {
  return JSON.parse(withType(entry.body, preferredApiVersion(kind), kind.kind));
}

/** One cluster's objects. As in etcd, every write takes the next version of a single counter. */
export class Store {
  version = FIRST_VERSION;
  readonly kinds = new Map<string, StoredKind>();

  constructor(
    withoutKinds: string[],
    private readonly onKindsChanged: () => void,
  ) {
    for (const kind of builtInKinds()) if (!withoutKinds.includes(kindId(kind))) this.serve(kind);
  }

  put(id: string, object: KubeObject): KubeObject {
    const { kind, collection } = this.require(id);
    const namespace = kind.namespaced ? object.metadata.namespace || 'default' : '';
    const { name } = object.metadata;
    const existing = collection.get(namespace, name);
    const uid = object.metadata.uid ?? existing?.uid ?? randomUUID();
    const continued = existing?.uid === uid ? existing : undefined;
    const createdAt =
      object.metadata.creationTimestamp ?? continued?.createdAt ?? timestamp(Date.now());

    this.define(id, object);
    if (existing && !continued) collection.delete(existing, ++this.version);
    const { apiVersion = preferredApiVersion(kind), kind: kindName = kind.kind, ...rest } = object;
    const stored: KubeObject = {
      ...rest,
      metadata: {
        ...object.metadata,
        ...(kind.namespaced && { namespace }),
        uid,
        resourceVersion: String(++this.version),
        creationTimestamp: createdAt,
      },
    };
    if (id === DEFINITIONS) stored.status ??= establishedStatus(object, createdAt);
    collection.set({ namespace, name, uid, createdAt, body: JSON.stringify(stored) }, this.version);
    return { kind: kindName, apiVersion, ...stored };
  }

  putRaw(id: string, json: string): void {
    const { kind, collection } = this.require(id);
    const object: unknown = JSON.parse(json);
    if (!isKubeObject(object)) throw new Error('An object needs metadata.name.');
    const { name, uid, creationTimestamp: createdAt } = object.metadata;
    const namespace = kind.namespaced ? object.metadata.namespace || 'default' : '';

    this.define(id, object);
    // A watch frames by newline, and valid JSON has line breaks only between its tokens.
    const text = withResourceVersion(json.replace(/[\r\n]/g, ''), ++this.version);
    const { apiVersion } = object;
    const raw = apiVersion && object.kind ? { apiVersion, text } : undefined;
    collection.set({ namespace, name, uid, createdAt, body: withoutType(text), raw }, this.version);
  }

  remove(id: string, namespace: string, name: string): void {
    const { collection } = this.require(id);
    const entry = collection.get(namespace, name);
    if (!entry) return;
    if (id === DEFINITIONS) this.undefine(name);
    collection.delete(entry, ++this.version);
  }

  get(id: string, namespace: string, name: string): KubeObject | undefined {
    const stored = this.kinds.get(id);
    const entry = stored?.collection.get(namespace, name);
    return stored && entry && parse(stored.kind, entry);
  }

  list(id: string): KubeObject[] {
    const stored = this.kinds.get(id);
    return stored?.collection.list().map((entry) => parse(stored.kind, entry)) ?? [];
  }

  /** Uses up one resource version, so that all earlier versions have expired. */
  compact(): void {
    this.version++;
    for (const { collection } of this.kinds.values()) collection.compact(this.version);
  }

  snapshot(): StoreSnapshot {
    const kinds = [...this.kinds.values()].map(({ kind, collection }) => ({
      kind,
      entries: collection.list(),
    }));
    return { version: this.version, kinds };
  }

  restore({ version, kinds }: StoreSnapshot): void {
    this.version = version;
    this.kinds.clear();
    for (const { kind, entries } of kinds) {
      this.kinds.set(kindId(kind), { kind, collection: new Collection(version, entries) });
    }
  }

  private require(id: string): StoredKind {
    const stored = this.kinds.get(id);
    if (!stored) throw new Error(`This cluster does not serve "${id}". Put its definition first.`);
    return stored;
  }

  private serve(kind: SimulatedKind): void {
    const collection = this.kinds.get(kindId(kind))?.collection ?? new Collection(this.version);
    this.kinds.set(kindId(kind), { kind, collection });
  }

  private define(id: string, object: KubeObject): void {
    if (id !== DEFINITIONS) return;
    this.serve(kindDefinedBy(object));
    this.onKindsChanged();
  }

  private undefine(id: string): void {
    const { collection } = this.require(id);
    for (const entry of collection.list()) collection.delete(entry, ++this.version);
    this.kinds.delete(id);
    this.onKindsChanged();
  }
}
