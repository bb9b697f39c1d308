import { withResourceVersion } from './json-text';

/** History kept for each kind. A watch that resumes from before it gets 410. */
const HISTORY_CHANGES = 1000;
const HISTORY_CHARACTERS = 1024 * 1024;

/** Never modified once stored, so that lists, history and snapshots can share it. */
export interface Entry {
  namespace: string;
  name: string;
  uid: string | undefined;
  createdAt: string | undefined;
  /** The object's JSON without `apiVersion` and `kind`, which depend on the request. */
  body: string;
  /** The original text, served unchanged to a request for the same `apiVersion`. */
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
  private historySize = 0;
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
    this.historySize = 0;
    this.floor = version;
  }

  private record(change: Change): void {
    this.sorted = undefined;
    this.history.push(change);
    this.historySize += change.entry.body.length;
    while (this.history.length > HISTORY_CHANGES || this.historySize > HISTORY_CHARACTERS) {
      const dropped = this.history.shift() ?? change;
      this.historySize -= dropped.entry.body.length;
      this.floor = dropped.version;
    }
    for (const listener of this.listeners) listener(change);
  }
}
