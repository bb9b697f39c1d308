import type { ArchiveQuery, Grants } from '@/lib/history/protocol';
import { scratch } from '@/lib/query/select/scratch';
import type { SharedColumn } from '@/lib/storage/columns/shared-column';
import type { TextColumn } from '@/lib/storage/columns/text-column';
import type { EntryColumns, EntryIndex } from './entry-index';
import { MOST_BYTES, WordSet, type Progress } from './word-set';

const workingSlots = scratch(Uint32Array);

const NO_CODE = -1;

/**
 * Some entries of the index, oldest first, which each `keep` narrows. Selections share their memory,
 * so one is valid until the next is made. Each test has a loop of its own, since one loop that
 * called them all would be four times slower.
 */
export class Selection {
  readonly columns: EntryColumns;
  slots: Uint32Array;

  constructor(index: EntryIndex, from = -Infinity) {
    const all = index.since(from);
    this.columns = index.columns;
    this.slots = workingSlots(all.length);
    this.slots.set(all);
  }

  /** Applies all of a query but its types, which the histogram ignores. Cheap tests go first. */
  keepMatching(question: ArchiveQuery): this {
    const { kind, clusters, namespaces, name, workload, words, until } = question;
    const { columns } = this;
    if (kind) this.keepAmong(columns.kind, [kind]);
    if (question.isNarrowed) this.keepAmong(columns.cluster, clusters);
    if (namespaces.length > 0) this.keepAmong(columns.namespace, namespaces);
    if (until !== undefined) this.keepBegunBy(until);
    if (!question.owned) this.keepUnowned();
    this.keepGranted(question.grants);
    if (name) this.keepNamed(name);
    if (workload) this.keepWorkload(workload);
    for (const set of WordSet.of(words)) this.keepContaining(set);
    for (const word of words) if (Buffer.byteLength(word) > MOST_BYTES) this.keepWithLongWord(word);
    return this;
  }

  keepId(id: number): this {
    const slot = this.columns.id.numbers.indexOf(id);
    const rank = this.slots.indexOf(slot);
    this.slots = rank < 0 ? new Uint32Array(0) : this.slots.subarray(rank, rank + 1);
    return this;
  }

  keepAmong(column: SharedColumn, values: string[]): this {
    const { slots } = this;
    const { codes } = column;
    const isWanted = maskOf(column, values);
    let kept = 0;
    for (let rank = 0; rank < slots.length; rank++) {
      const slot = slots[rank]!;
      slots[kept] = slot;
      kept += isWanted[codes[slot]!]!;
    }
    this.slots = slots.subarray(0, kept);
    return this;
  }

  keepGranted(grants: Grants): this {
    if (grants === 'all') return this;
    const { guardKind, guardNamespace, cluster } = this.columns;
    const clusters = cluster.dictionary.values.length;
    const namespaces = guardNamespace.dictionary.values.length;
    const everywhere = new Uint8Array(namespaces).fill(1);
    const allowed = new Array<Uint8Array>(guardKind.dictionary.values.length * clusters);
    allowed.fill(new Uint8Array(namespaces));
    // A user mostly has the same namespaces for each kind.
    const masks = new Map<string, Uint8Array>([['', everywhere]]);
    for (const [kind, name, granted] of grants) {
      const kindCode = guardKind.dictionary.codeOf(kind);
      const clusterCode = cluster.dictionary.codeOf(name);
      if (kindCode === undefined || clusterCode === undefined) continue;
      const key = granted === 'all' ? '' : JSON.stringify(granted);
      if (!masks.has(key)) masks.set(key, maskOf(guardNamespace, granted as string[]));
      allowed[kindCode * clusters + clusterCode] = masks.get(key)!;
    }
    const kindCodes = guardKind.codes;
    const clusterCodes = cluster.codes;
    const namespaceCodes = guardNamespace.codes;
    const { slots } = this;
    let kept = 0;
    for (let rank = 0; rank < slots.length; rank++) {
      const slot = slots[rank]!;
      slots[kept] = slot;
      kept += allowed[kindCodes[slot]! * clusters + clusterCodes[slot]!]![namespaceCodes[slot]!]!;
    }
    this.slots = slots.subarray(0, kept);
    return this;
  }

  private keepBegunBy(time: number): void {
    const { slots } = this;
    const times = this.columns.firstAt.numbers;
    let kept = 0;
    for (let rank = 0; rank < slots.length; rank++) {
      const slot = slots[rank]!;
      if (times[slot]! <= time) slots[kept++] = slot;
    }
    this.slots = slots.subarray(0, kept);
  }

  private keepUnowned(): void {
    const { slots } = this;
    const types = this.columns.type.codes;
    const workloads = this.columns.workload.codes;
    const warning = this.columns.type.dictionary.codeOf('warning') ?? NO_CODE;
    let kept = 0;
    for (let rank = 0; rank < slots.length; rank++) {
      const slot = slots[rank]!;
      slots[kept] = slot;
      kept += +(workloads[slot] === 0) | +(types[slot] === warning);
    }
    this.slots = slots.subarray(0, kept);
  }

  private keepNamed(name: string): void {
    const { slots } = this;
    const { arena } = this.columns.name;
    const bytes = Buffer.from(name);
    let kept = 0;
    for (let rank = 0; rank < slots.length; rank++) {
      const slot = slots[rank]!;
      if (holds(arena, slot, bytes)) slots[kept++] = slot;
    }
    this.slots = slots.subarray(0, kept);
  }

  /** Keeps the object with this title, and all that it owns. */
  private keepWorkload(title: string): void {
    const { slots } = this;
    const { workload, prefix, name } = this.columns;
    const [head, tail] = splitTitle(title);
    const workloadCode = workload.dictionary.codeOf(title) ?? NO_CODE;
    const prefixCode = prefix.dictionary.codeOf(head) ?? NO_CODE;
    const bytes = Buffer.from(tail);
    let kept = 0;
    for (let rank = 0; rank < slots.length; rank++) {
      const slot = slots[rank]!;
      const isItself = prefix.codes[slot] === prefixCode && holds(name.arena, slot, bytes);
      if (isItself || workload.codes[slot] === workloadCode) slots[kept++] = slot;
    }
    this.slots = slots.subarray(0, kept);
  }

  /** Keeps the entries that have each word in their title, kind or manager. */
  private keepContaining(words: WordSet): void {
    const { slots } = this;
    const { prefix, kind, manager, name } = this.columns;
    const byCode = ({ dictionary }: SharedColumn, part: keyof Progress): Int32Array =>
      Int32Array.from(dictionary.values, (value) => words.progressAfter(value ?? '')[part]);
    const afterPrefix = byCode(prefix, 'partial');
    const inPrefix = byCode(prefix, 'seen');
    const inKind = byCode(kind, 'seen');
    const inManager = byCode(manager, 'seen');
    const { units, starts, lengths } = name.arena;
    let kept = 0;
    for (let rank = 0; rank < slots.length; rank++) {
      const slot = slots[rank]!;
      const prefixCode = prefix.codes[slot]!;
      const seen =
        inPrefix[prefixCode]! | inKind[kind.codes[slot]!]! | inManager[manager.codes[slot]!]!;
      const start = starts[slot]!;
      slots[kept] = slot;
      kept += +words.isComplete(
        afterPrefix[prefixCode]!,
        seen,
        units,
        start,
        start + lengths[slot]!,
      );
    }
    this.slots = slots.subarray(0, kept);
  }

  /** This is slow, but only entries that have the end of the word are left. */
  private keepWithLongWord(word: string): void {
    const { prefix, kind, manager, name } = this.columns;
    this.slots = this.slots.filter((slot) => {
      const text = `${prefix.read(slot)}${name.read(slot)} ${kind.read(slot)} ${manager.read(slot) ?? ''}`;
      return text.toLowerCase().includes(word);
    });
  }
}

/** `Pod/cart` becomes `Pod/` and `cart`. */
function splitTitle(title: string): [prefix: string, name: string] {
  const start = title.indexOf('/') + 1;
  return [title.slice(0, start), title.slice(start)];
}

/** By code, 1 for each of these values. */
function maskOf({ dictionary }: SharedColumn, values: string[]): Uint8Array {
  const mask = new Uint8Array(dictionary.values.length);
  for (const value of values) {
    const code = dictionary.codeOf(value);
    if (code !== undefined) mask[code] = 1;
  }
  return mask;
}

function holds(
  { units, starts, lengths }: TextColumn['arena'],
  slot: number,
  bytes: Buffer,
): boolean {
  if (lengths[slot] !== bytes.length) return false;
  // The names of a workload's pods differ at the end.
  let at = bytes.length - 1;
  for (const start = starts[slot]!; at >= 0 && units[start + at] === bytes[at];) at--;
  return at < 0;
}
