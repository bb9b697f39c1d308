import type { Order } from '@/lib/query/order';
import type { Table } from '@/lib/storage/table';
import { digitsOf } from './digits';
import { narrowToRanks } from './narrow';
import { valuesAtRanks } from './nth';
import { scratch } from './scratch';

const workingTies = scratch(Uint32Array);

/** Rows that are equal up to a depth of one sort step, and the ranks among them that are wanted. */
interface Group {
  slots: Uint32Array;
  from: number;
  to: number;
  step: number;
  depth: number;
}

/**
 * The slots whose ranks in an order are `from` up to `to`, themselves in no order.
 *
 * Nothing is sorted. Each row gets a number that orders it as far as it goes; rows strictly
 * between the numbers at the two ranks are in, and only the rows that tie with either end need
 * a closer look. So a page in the middle of a million rows costs about one pass.
 */
export function pick(
  table: Table,
  order: Order,
  all: Uint32Array,
  from: number,
  to: number,
): number[] {
  const picked: number[] = [];
  const { slots, skipped } = narrowToRanks(table, order[0]!, all, from, to);
  const groups: Group[] = [{ slots, from: from - skipped, to: to - skipped, step: 0, depth: 0 }];
  for (let group = groups.pop(); group; group = groups.pop()) {
    const size = group.slots.length;
    const first = Math.max(group.from, 0);
    const end = Math.min(group.to, size);
    if (first >= end) continue;
    if (end - first < size)
      groups.push(...split(table, order, { ...group, from: first, to: end }, picked));
    else for (const slot of group.slots) picked.push(slot);
  }
  return picked;
}

function split(table: Table, order: Order, group: Group, picked: number[]): Group[] {
  const { slots, from, to, step, depth } = group;
  const { descending } = order[step]!;
  const { values, depthAfter } = digitsOf(table, order[step]!, slots, depth);
  const last = slots.length - 1;
  const [low, high] = descending
    ? valuesAtRanks(values, last - (to - 1), last - from)
    : valuesAtRanks(values, from, to - 1);

  const { below, atLow, between, atHigh } = partition(slots, values, low, high);
  for (const slot of between) picked.push(slot);

  const tied = (digit: number, members: Uint32Array, smaller: number): Group => {
    const before = descending ? slots.length - smaller - members.length : smaller;
    const deeper = depthAfter(digit);
    const place = deeper === undefined ? { step: step + 1, depth: 0 } : { step, depth: deeper };
    return { slots: members, from: from - before, to: to - before, ...place };
  };
  return [tied(low, atLow, below), tied(high, atHigh, below + atLow.length + between.length)];
}

function partition(slots: Uint32Array, values: Float64Array, low: number, high: number) {
  // Ties with the low end fill this from the front, and ties with the high end from the back.
  const ties = workingTies(slots.length);
  const between: number[] = [];
  let below = 0;
  let front = 0;
  let back = slots.length;
  for (let index = 0; index < slots.length; index++) {
    const value = values[index]!;
    below += +(value < low);
    if (+(value < low) | +(value > high)) continue;
    if (value === low) ties[front++] = slots[index]!;
    else if (value === high) ties[--back] = slots[index]!;
    else between.push(slots[index]!);
  }
  return { below, between, atLow: ties.slice(0, front), atHigh: ties.slice(back) };
}
