import { LRUCache } from 'lru-cache';
import type { LookUp } from '@/lib/query/field';
import type { LiveReader } from '@/lib/query/reader';

/** One label of every node or namespace, by cluster and name. It follows the kind's log when it is asked to. */
export class LabelIndex {
  private readonly values = new Map<string, Map<string, string>>();
  private readonly prefixes: string[];
  private readonly lookUps = new LRUCache<string, LookUp>({ max: 2 });
  private sequence: number | undefined;
  private revision = 0;

  constructor(
    /** It must see all objects of the kind, whoever asks. */
    private readonly reader: LiveReader,
    /** An object's value is that of the first of these labels which it has. */
    keys: string[],
  ) {
    this.prefixes = keys.map((key) => `${key}=`);
  }

  /** Gives the values in these clusters alone. It is the same function for as long as they are the same. */
  lookUpIn(clusters: ReadonlySet<string>): LookUp {
    const key = JSON.stringify([this.catchUp(), ...clusters]);
    if (!this.lookUps.has(key))
      this.lookUps.set(key, (cluster, name) =>
        clusters.has(cluster) ? this.get(cluster, name) : null,
      );
    return this.lookUps.get(key)!;
  }

  /** Takes in the changes so far, and returns a number that rises whenever a value has changed. */
  catchUp(): number {
    const log = this.reader.objectLog;
    if (this.sequence === log.latest) return this.revision;
    const entries = this.sequence === undefined ? undefined : log.since(this.sequence);
    this.sequence = log.latest;
    if (!entries) this.readAll();
    for (const { before, after } of entries ?? []) {
      const { cluster, name, labels } = (after ?? before)!.row;
      this.set(cluster, name, after ? labels : []);
    }
    return this.revision;
  }

  private get(cluster: string, name: string): string | null {
    return this.values.get(cluster)?.get(name) ?? null;
  }

  private readAll(): void {
    const { reader } = this;
    this.values.clear();
    this.revision++;
    const clusters = reader.column('cluster');
    const names = reader.column('name');
    const labels = reader.column('labels');
    for (const slot of reader.select())
      this.set(clusters.read(slot), names.read(slot), labels.read(slot));
  }

  private set(cluster: string, name: string, labels: readonly string[]): void {
    const value = this.valueIn(labels);
    if (value === this.get(cluster, name)) return;
    this.revision++;
    const byName = this.values.get(cluster) ?? new Map<string, string>();
    if (value === null) byName.delete(name);
    else byName.set(name, value);
    if (byName.size > 0) this.values.set(cluster, byName);
    else this.values.delete(cluster);
  }

  private valueIn(labels: readonly string[]): string | null {
    for (const prefix of this.prefixes) {
      const label = labels.find((one) => one.startsWith(prefix));
      if (label !== undefined) return label.slice(prefix.length);
    }
    return null;
  }
}
