import { compareText } from '@/lib/kube/text';
import type { Block, Body } from '@/lib/storage/bodies/block';
import { moveRun } from '@/lib/storage/columns/arena';
import type { SharedColumn } from '@/lib/storage/columns/shared-column';
import type { KindStore } from '@/lib/storage/kind-store';

const BATCH = 200;

/** An object at one moment, and the place in the object log of its last change. */
export interface ListItem {
  cluster: string;
  /** Its namespace, a slash and its name, by which an API server orders a list. */
  key: string;
  body: Body;
  epoch: string;
  sequence: number;
}

interface Group {
  cluster: string;
  namespace: string;
  start: number;
  end: number;
  isSorted?: true;
}

/**
 * The matching objects at one moment, by cluster and then in an API server's order.
 *
 * It holds references to compressed blocks, which never change, at about 60 bytes an object. Rows
 * are grouped by cluster and namespace at once, and each group is sorted by name when it is reached,
 * so that a million do not hold up other requests.
 */
export class ListSnapshot {
  readonly epoch: string;
  readonly sequence: number;
  readonly size: number;
  private readonly blocks: Block[];
  private readonly places: Uint8Array;
  private readonly sequences: Float64Array;
  private readonly names: Buffer;
  private readonly nameBounds: Uint32Array;
  private readonly groups: Group[] = [];
  /** For each position in a group that has been sorted, its index in the arrays above. */
  private readonly order: Uint32Array;

  constructor({ table, bodies, log }: KindStore, matching: Uint32Array) {
    // A key is the namespace, a slash and the name, so "a-b" comes before "a".
    const byNamespace = sortBy(matching, table.namespace, '/');
    const slots = sortBy(byNamespace, table.cluster, '');
    const { units, starts, lengths } = table.name.arena;
    this.epoch = log.epoch;
    this.sequence = log.latest;
    this.size = slots.length;
    this.blocks = new Array<Block>(this.size);
    this.places = new Uint8Array(this.size);
    this.sequences = new Float64Array(this.size);
    this.order = new Uint32Array(this.size);
    this.nameBounds = new Uint32Array(this.size + 1);
    let nameBytes = 0;
    for (let index = 0; index < slots.length; index++) nameBytes += lengths[slots[index]!]!;
    this.names = Buffer.allocUnsafe(nameBytes);

    const clusters = table.cluster.codes;
    const namespaces = table.namespace.codes;
    for (let index = 0; index < slots.length; index++) {
      const slot = slots[index]!;
      const previous = slots[index > 0 ? index - 1 : 0]!;
      const { block, place } = bodies.get(slot);
      this.blocks[index] = block;
      this.places[index] = place;
      this.sequences[index] = table.sequences[slot]!;
      moveRun(
        units,
        starts[slot]!,
        starts[slot]! + lengths[slot]!,
        this.names,
        this.nameBounds[index]!,
      );
      this.nameBounds[index + 1] = this.nameBounds[index]! + lengths[slot]!;
      if (
        index === 0 ||
        clusters[slot] !== clusters[previous] ||
        namespaces[slot] !== namespaces[previous]
      ) {
        const cluster = table.cluster.read(slot)!;
        const namespace = table.namespace.read(slot) ?? '';
        this.groups.push({ cluster, namespace, start: index, end: index });
      }
      this.groups.at(-1)!.end++;
    }
  }

  at(position: number): ListItem {
    const group = this.groupAt(position);
    if (!group.isSorted) this.sort(group);
    const { cluster, namespace } = group;
    const index = this.order[position]!;
    const body = { block: this.blocks[index]!, place: this.places[index]! };
    const key = `${namespace}/${this.nameAt(index)}`;
    return { cluster, key, body, epoch: this.epoch, sequence: this.sequences[index]! };
  }

  *batches(from: number, to: number): Generator<ListItem[]> {
    for (let position = from; position < to;) {
      yield Array.from({ length: Math.min(BATCH, to - position) }, () => this.at(position++));
    }
  }

  private nameAt(index: number): string {
    return this.names.toString('latin1', this.nameBounds[index], this.nameBounds[index + 1]);
  }

  private sort(group: Group): void {
    const { start, end } = group;
    const names = Array.from({ length: end - start }, (_, offset) => this.nameAt(start + offset));
    [...names.keys()]
      .sort((left, right) => compareText(names[left]!, names[right]!))
      .forEach((offset, rank) => (this.order[start + rank] = start + offset));
    group.isSorted = true;
  }

  private groupAt(position: number): Group {
    let low = 0;
    let high = this.groups.length - 1;
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.groups[middle]!.end <= position) low = middle + 1;
      else high = middle;
    }
    return this.groups[low]!;
  }
}

/** A stable counting sort by a shared column's text. */
function sortBy(
  slots: Uint32Array,
  { codes, dictionary }: SharedColumn,
  suffix: string,
): Uint32Array {
  const counts = new Uint32Array(dictionary.values.length);
  for (let index = 0; index < slots.length; index++) counts[codes[slots[index]!]!]!++;
  const used = [...counts.keys()].filter((code) => counts[code]);
  const keyOf = (code: number): string => `${dictionary.values[code] ?? ''}${suffix}`;
  let start = 0;
  for (const code of used.sort((left, right) => compareText(keyOf(left), keyOf(right)))) {
    const count = counts[code]!;
    counts[code] = start;
    start += count;
  }
  const sorted = new Uint32Array(slots.length);
  for (let index = 0; index < slots.length; index++)
    sorted[counts[codes[slots[index]!]!]!++] = slots[index]!;
  return sorted;
}
