import type { Scope } from '@/lib/access/scope';
import { foldCase, type Glob } from '@/lib/kube/glob';
import type { FieldTest, Filter } from '@/lib/query/filter';
import { without } from '@/lib/query/slots';
import type { Dictionary } from '@/lib/storage/columns/dictionary';
import type { ListColumn } from '@/lib/storage/columns/list-column';
import { NameColumn, sign, SIGNATURE_WORDS } from '@/lib/storage/columns/name-column';
import type { NumberColumn } from '@/lib/storage/columns/number-column';
import type { SharedColumn } from '@/lib/storage/columns/shared-column';
import type { TextColumn } from '@/lib/storage/columns/text-column';
import type { Table } from '@/lib/storage/table';
import { byteMatcher, canBeSpelt } from './byte-glob';
import { codesWithKey } from './label-keys';
import { scratch } from './scratch';

const workingSlots = scratch(Uint32Array);
const NO_SLOTS = new Uint32Array(0);

/** Those of `all` that pass a filter. It leaves `all` as it is, and returns that very array if all pass. */
export function matchingSlots(table: Table, filter: Filter, all = table.slots()): Uint32Array {
  if (filter.type === 'all' && filter.filters.length === 0) return all;
  if (matchesNothing(table, filter)) return NO_SLOTS;
  const working = workingSlots(all.length);
  working.set(all);
  const kept = scan(table, filter, working);
  return kept.length === all.length ? all : kept.slice();
}

/** True if a dictionary shows, without a scan, that no row has a value which the filter requires. */
function matchesNothing(table: Table, filter: Filter): boolean {
  if (filter.type === 'all') return filter.filters.some((one) => matchesNothing(table, one));
  if (filter.type !== 'test' || !filter.only || filter.test(null)) return false;
  const dictionary = table.sharedColumn(filter.field)?.dictionary;
  return (
    dictionary !== undefined && filter.only.every((one) => dictionary.codeOf(one) === undefined)
  );
}

/**
 * The slots that pass a filter, in their order. It works in place, a column at a time, and each
 * loop is written out for its own kind of column so that it stays a tight one.
 */
export function scan(table: Table, filter: Filter, slots: Uint32Array): Uint32Array {
  switch (filter.type) {
    case 'all':
      return filter.filters
        .toSorted((a, b) => costOf(table, a) - costOf(table, b))
        .reduce((kept, one) => scan(table, one, kept), slots);
    case 'any':
      return scanAny(table, filter.filters, slots);
    case 'not':
      return without(slots, scan(table, filter.filter, slots.slice()));
    case 'scope':
      return scanScope(table, filter.scope, slots);
    case 'test':
      return slots.subarray(0, scanField(table, filter, slots));
  }
}

function scanAny(table: Table, filters: Filter[], slots: Uint32Array): Uint32Array {
  const passes = new Uint8Array(table.capacity);
  const working = new Uint32Array(slots.length);
  for (const filter of filters) {
    working.set(slots);
    const kept = scan(table, filter, working);
    if (kept.length === slots.length) return slots;
    for (let index = 0; index < kept.length; index++) passes[kept[index]!] = 1;
  }
  let kept = 0;
  for (let index = 0; index < slots.length; index++) {
    const slot = slots[index]!;
    slots[kept] = slot;
    kept += passes[slot]!;
  }
  return slots.subarray(0, kept);
}

const COST_OF_STORAGE = { shared: 0, number: 1, list: 2, text: 3 };

/** Cheap tests go first, and leave fewer rows for the costly ones. */
function costOf(table: Table, filter: Filter): number {
  if (filter.type === 'not') return costOf(table, filter.filter);
  if (filter.type === 'scope') return COST_OF_STORAGE.shared;
  if (filter.type === 'any') return COST_OF_STORAGE.text;
  if (filter.type !== 'test') return COST_OF_STORAGE.list;
  return COST_OF_STORAGE[table.column(filter.field)?.storage ?? 'shared'];
}

function scanField(table: Table, filter: FieldTest, slots: Uint32Array): number {
  const column = table.column(filter.field);
  switch (column?.storage) {
    case undefined:
      return filter.test(null) ? slots.length : 0;
    case 'number':
      return scanNumbers(column, filter, slots);
    case 'shared':
      return scanShared(table, column, filter, slots);
    case 'list':
      return scanLists(column, filter, slots);
    case 'text':
      return scanText(column, filter, slots);
  }
}

function scanNumbers({ numbers }: NumberColumn, { test }: FieldTest, slots: Uint32Array): number {
  let kept = 0;
  let previous = NaN;
  let passes = false;
  const nonePasses = test(null);
  for (let index = 0; index < slots.length; index++) {
    const slot = slots[index]!;
    const value = numbers[slot]!;
    if (value !== previous) passes = Number.isNaN(value) ? nonePasses : test(value);
    previous = value;
    if (passes) slots[kept++] = slot;
  }
  return kept;
}

/** 1 for each code whose value passes. */
function passingCodes(dictionary: Dictionary, { test, only, labelKey }: FieldTest): Uint8Array {
  if (labelKey !== undefined) return codesWithKey(dictionary, labelKey);
  const { values } = dictionary;
  const passes = new Uint8Array(values.length);
  if (only) {
    for (const value of only) passes[dictionary.codeOf(value) ?? 0] = 1;
  } else {
    for (let code = 1; code < values.length; code++) {
      if (values[code] !== null && test(values[code]!)) passes[code] = 1;
    }
  }
  passes[0] = test(null) ? 1 : 0;
  return passes;
}

function scanShared(
  table: Table,
  column: SharedColumn,
  filter: FieldTest,
  slots: Uint32Array,
): number {
  const { codes, dictionary } = column;
  const passes = passingCodes(dictionary, filter);
  let passing = 0;
  for (let code = 1; code < passes.length; code++)
    passing += passes[code]! * dictionary.usesOf(code);
  // Every row passes, as is usual for the test of a query's clusters.
  if (passing === table.size) return slots.length;
  if (!passes.includes(1)) return 0;
  let kept = 0;
  for (let index = 0; index < slots.length; index++) {
    const slot = slots[index]!;
    slots[kept] = slot;
    kept += passes[codes[slot]!]!;
  }
  return kept;
}

function scanLists(column: ListColumn, filter: FieldTest, slots: Uint32Array): number {
  const { units, starts, lengths } = column.arena;
  const passes = passingCodes(column.dictionary, filter);
  if (!passes.includes(1)) return 0;
  let kept = 0;
  for (let index = 0; index < slots.length; index++) {
    const slot = slots[index]!;
    let hasMatch = 0;
    for (let at = starts[slot]!, end = at + lengths[slot]!; at < end; at++) {
      hasMatch |= passes[units[at]!]!;
    }
    slots[kept] = slot;
    kept += hasMatch;
  }
  return kept;
}

function scanText(column: TextColumn, filter: FieldTest, all: Uint32Array): number {
  const { units, starts, lengths } = column.arena;
  // An exact value is found as a glob is, and then has its letter case checked.
  const globs = filter.globs ?? filter.only?.map((value) => [foldCase(value)]);
  const matcher = globs && byteMatcher(globs);
  if (matcher && !globs.some((glob) => canBeSpelt(glob, column.alphabet))) return 0;
  const slots = matcher && column instanceof NameColumn ? possibleMatches(column, globs, all) : all;
  const isDecisive = matcher !== undefined && filter.globs !== undefined;
  let kept = 0;
  for (let index = 0; index < slots.length; index++) {
    const slot = slots[index]!;
    if (matcher && !matcher(units, starts[slot]!, starts[slot]! + lengths[slot]!)) continue;
    if (isDecisive || filter.test(column.read(slot))) slots[kept++] = slot;
  }
  return kept;
}

function scanScope({ cluster, namespace }: Table, scope: Scope, slots: Uint32Array): Uint32Array {
  const grants = cluster.dictionary.values.map((name) =>
    name === null ? undefined : scope.namespacesIn(name),
  );
  if (grants.every((grant, code) => grant === 'all' || cluster.dictionary.values[code] === null)) {
    return slots;
  }
  const width = namespace.dictionary.values.length;
  const none = new Uint8Array(width);
  const all = new Uint8Array(width).fill(1);
  const passes = grants.map((grant) => {
    if (grant === undefined || grant === 'all') return grant ? all : none;
    const some = new Uint8Array(width);
    for (const name of grant) some[namespace.dictionary.codeOf(name) ?? width] = 1;
    return some;
  });
  const clusters = cluster.codes;
  const namespaces = namespace.codes;
  let kept = 0;
  for (let index = 0; index < slots.length; index++) {
    const slot = slots[index]!;
    slots[kept] = slot;
    kept += passes[clusters[slot]!]![namespaces[slot]!]!;
  }
  return slots.subarray(0, kept);
}

/** Drops, in place, slots whose names cannot match any of these ASCII globs. Some others stay. */
function possibleMatches(
  { signatures }: NameColumn,
  globs: readonly Glob[],
  slots: Uint32Array,
): Uint32Array {
  // Of alternatives, only the bits that all of them have are certain.
  const wanted = globs
    .map(signatureOf)
    .reduce((a, b) => a.map((word, at) => word & b[at]!), new Int32Array(SIGNATURE_WORDS).fill(-1));
  const [first = 0, second = 0, third = 0, fourth = 0] = wanted;
  let kept = 0;
  for (let index = 0; index < slots.length; index++) {
    const slot = slots[index]!;
    const at = slot * SIGNATURE_WORDS;
    const missing =
      (first & ~signatures[at]!) |
      (second & ~signatures[at + 1]!) |
      (third & ~signatures[at + 2]!) |
      (fourth & ~signatures[at + 3]!);
    slots[kept] = slot;
    kept += +(missing === 0);
  }
  return slots.subarray(0, kept);
}

function signatureOf(glob: Glob): Int32Array<ArrayBuffer> {
  const signature = new Int32Array(SIGNATURE_WORDS);
  for (const piece of glob) sign(new TextEncoder().encode(piece), 0, piece.length, signature, 0);
  return signature;
}
