import type { Filter } from '@/lib/query/filter';
import { without } from '@/lib/query/slots';
import type { Table } from '@/lib/storage/table';
import { scanField } from './scan-field';
import { scanScope } from './scan-scope';
import { scratch } from './scratch';

const workingSlots = scratch(Uint32Array);
const NO_SLOTS = new Uint32Array(0);

/** Those of `all` that pass a filter. It leaves `all` as it is, and returns that very array if all pass. */
export function matchingSlots(table: Table, filter: Filter, all = table.slots()): Uint32Array {
  if (matchesNothing(table, filter)) return NO_SLOTS;
  const kept = scan(table, filter, all, workingSlots(all.length));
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
 * The slots that pass a filter, in their order, a column at a time. They are written to the start
 * of `into`, unless all pass: the result may then be `slots` itself.
 */
export function scan(table: Table, filter: Filter, slots: Uint32Array, into = slots): Uint32Array {
  switch (filter.type) {
    case 'all':
      return filter.filters
        .toSorted((a, b) => costOf(table, a) - costOf(table, b))
        .reduce((kept, one) => scan(table, one, kept, into), slots);
    case 'any':
      return scanAny(table, filter.filters, slots, into);
    case 'not':
      return without(slots, scan(table, filter.filter, slots, new Uint32Array(slots.length)), into);
    case 'scope':
      return scanScope(table, filter.scope, slots, into);
    case 'test':
      return scanField(table, filter, slots, into);
  }
}

/** One for each depth of nested alternatives. */
const workingAlternatives: ReturnType<typeof scratch<Uint32Array>>[] = [];
let depth = 0;

function scanAny(
  table: Table,
  filters: Filter[],
  slots: Uint32Array,
  into: Uint32Array,
): Uint32Array {
  const passes = new Uint8Array(table.capacity);
  const working = (workingAlternatives[depth] ??= scratch(Uint32Array))(slots.length);
  depth++;
  try {
    for (const filter of filters) {
      const kept = scan(table, filter, slots, working);
      if (kept.length === slots.length) return slots;
      for (let index = 0; index < kept.length; index++) passes[kept[index]!] = 1;
    }
  } finally {
    depth--;
  }
  return keepMarked(passes, slots, into);
}

function keepMarked(passes: Uint8Array, slots: Uint32Array, into: Uint32Array): Uint32Array {
  let kept = 0;
  for (let index = 0; index < slots.length; index++) {
    const slot = slots[index]!;
    into[kept] = slot;
    kept += passes[slot]!;
  }
  return into.subarray(0, kept);
}

const COST_OF_STORAGE = { shared: 0, number: 1, list: 2, text: 3 };

/** Cheap tests go first, and leave fewer rows for the costly ones. */
function costOf(table: Table, filter: Filter): number {
  if (filter.type === 'not') return costOf(table, filter.filter);
  if (filter.type === 'scope') return COST_OF_STORAGE.shared;
  if (filter.type === 'any') return COST_OF_STORAGE.text;
  if (filter.type !== 'test' || filter.lookUp) return COST_OF_STORAGE.list;
  return COST_OF_STORAGE[table.column(filter.field)?.storage ?? 'shared'];
}
