import type { Cell } from '@/lib/api/window';
import type { LookUp } from '@/lib/query/field';
import type { SharedColumn } from '@/lib/storage/columns/shared-column';
import type { Table } from '@/lib/storage/table';
import type { Codes } from './pairs';

/** What has been looked up for the names of one column. A name means another object in each cluster. */
interface Known {
  /** It holds for as long as no code of a cluster or of a name gets another meaning. */
  additions: number;
  /** A pair's place is `cluster * stride + name`. With a stride of 0, a name's clusters share one place. */
  stride: number;
  /** By place: the cluster that it was last looked up for, and the number of its value. */
  clusters: Uint32Array;
  numbers: Uint32Array;
  values: Map<Cell, number>;
}

/** Namespaces are few and recur in every cluster. Nodes are many, and seldom share a name. */
const MOST_PLACES = 1 << 19;

const knownBy = new WeakMap<LookUp, WeakMap<SharedColumn, Known>>();

function knownOf({ cluster }: Table, names: SharedColumn, lookUp: LookUp): Known {
  const additions = cluster.dictionary.additions + names.dictionary.additions;
  const byColumn = knownBy.get(lookUp) ?? new WeakMap<SharedColumn, Known>();
  if (byColumn.get(names)?.additions !== additions) {
    const width = names.dictionary.values.length;
    const pairs = cluster.dictionary.values.length * width;
    const [stride, places] = pairs <= MOST_PLACES ? [width, pairs] : [0, width];
    const empty = {
      clusters: new Uint32Array(places),
      numbers: new Uint32Array(places),
      values: new Map(),
    };
    knownBy.set(lookUp, byColumn.set(names, { additions, stride, ...empty }));
  }
  return byColumn.get(names)!;
}

function numberIn(values: Map<Cell, number>, value: Cell): number {
  return values.get(value) ?? values.set(value, values.size).size - 1;
}

/** `codedField` for a join. The codes are written to `codes`. */
export function codedJoin(
  table: Table,
  field: string,
  lookUp: LookUp,
  slots: Uint32Array,
  codes: Uint32Array,
): Codes & { valueOf(code: number): Cell } {
  const names = table.column(field);
  const valueAt = (slot: number): Cell =>
    lookUp(table.cluster.read(slot)!, `${names?.read(slot) ?? ''}`);
  const known = names?.storage === 'shared' ? knownOf(table, names, lookUp) : undefined;
  const numbers = known?.values ?? new Map<Cell, number>();
  const numberAt = (slot: number): number => numberIn(numbers, valueAt(slot));
  if (known)
    fill(known, table.cluster.codes, (names as SharedColumn).codes, slots, codes, numberAt);
  else codes.set(slots.map(numberAt));
  const values = [...numbers.keys()];
  return { codes, size: Math.max(values.length, 1), valueOf: (code) => values[code] ?? null };
}

function fill(
  { stride, clusters, numbers }: Known,
  clusterCodes: Uint32Array,
  nameCodes: Uint32Array,
  slots: Uint32Array,
  codes: Uint32Array,
  numberAt: (slot: number) => number,
): void {
  for (let index = 0; index < slots.length; index++) {
    const slot = slots[index]!;
    const cluster = clusterCodes[slot]!;
    const place = Math.imul(cluster, stride) + nameCodes[slot]!;
    if (clusters[place] !== cluster) {
      clusters[place] = cluster;
      numbers[place] = numberAt(slot);
    }
    codes[index] = numbers[place]!;
  }
}
