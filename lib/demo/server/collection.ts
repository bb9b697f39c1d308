import { withResourceVersion } from './json-text';

/** Changes kept for each kind. A watch that resumes from before them gets 410. */
const HISTORY_LIMIT = 1000;

/** Never modified once stored, so that lists, history and snapshots can share it. */
export interface Entry {
  namespace: string;
  name: string;
  uid: string | undefined;
  createdAt: string | undefined;
  /** The object's JSON without `apiVersion` and `kind`, which depend on the request. */
  body: string;
  /** The text as it was given, served whole to a request for the same `apiVersion`. */
  raw?: { apiVersion: string; text: string };
}

export interface Change {
  type: 'ADDED' | 'MODIFIED' | 'DELETED';
  version: number;
  entry: Entry;
}

const keyOf = (namespace: string, name: string) => `${namespace}/${name}`;

/** The objects of one kind, and every change to them after version `floor`, in order. */
export class Collection {
  private readonly entries = new Map<string, Entry>();
  private readonly listeners = new Set<(change: Change) => void>();
  private history: Change[] = [];
  private sorted: readonly Entry[] | undefined;

  constructor(
    private floor: number,
    entries: readonly Entry[] = [],
  ) {
    for (const entry of entries) this.entries.set(keyOf(entry.namespace, entry.name), entry);
  }

  get oldestVersion(): number {
    return this.floor;
  }

  get(namespace: string, name: string): Entry | undefined {
    return this.entries.get(keyOf(namespace, name));
  }

  /** In key order, like etcd. Later writes do not alter the returned array. */
  list(namespace = ''): readonly Entry[] {
    this.sorted ??= [...this.entries.keys()].sort().flatMap((key) => this.entries.get(key) ?? []);
    return namespace ? this.sorted.filter((entry) => entry.namespace === namespace) : this.sorted;
  }

  set(entry: Entry, version: number): void {
    const key = keyOf(entry.namespace, entry.name);
    const type = this.entries.has(key) ? 'MODIFIED' : 'ADDED';
    this.entries.set(key, entry);
    this.record({ type, version, entry });
  }

  delete(entry: Entry, version: number): void {
    this.entries.delete(keyOf(entry.namespace, entry.name));
    const body = withResourceVersion(entry.body, version);
    this.record({ type: 'DELETED', version, entry: { ...entry, body, raw: undefined } });
  }

  changesAfter(version: number): Change[] {
    return this.history.filter((change) => change.version > version);
  }

  subscribe(listener: (change: Change) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  compact(version: number): void {
    this.history = [];
    this.floor = version;
  }

  private record(change: Change): void {
    this.sorted = undefined;
    this.history.push(change);
    if (this.history.length > HISTORY_LIMIT) this.floor = this.history.shift()?.version ?? 0;
    for (const listener of this.listeners) listener(change);
  }
}
