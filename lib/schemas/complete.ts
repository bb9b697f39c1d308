import type { FieldInfo } from '@/lib/api/features/fields';
import { nearMiss } from '@/lib/api/suggest';
import { stepsOf } from '@/lib/formats/path-steps';
import { compareText } from '@/lib/kube/text';
import { describe, fieldsOf, isList, itemsOf, type Place, throughLists } from './places';

export interface RankedField extends FieldInfo {
  /** How well it matches. Lower is better. */
  rank: number;
  depth: number;
}

const MOST_ITEMS = 100;
/** Fewer letters are part of too many names. */
const SHORTEST_DEEP = 3;
const DEEPEST = 10;
/** A pod has about 1,200 fields. Some CRDs embed dozens of pod templates. */
const MOST_SEARCHED = 20_000;

const RANKS = { same: 0, begins: 1, inside: 2, holds: 3, deepBegins: 4, deepHolds: 5, typo: 6 };

const nameIn = (step: string): string => step.slice(1).replaceAll('\\', '');

export function bestFields(fields: RankedField[]): RankedField[] {
  const compare = (one: RankedField, other: RankedField): number =>
    one.rank - other.rank ||
    Number(other.isSeen) - Number(one.isSeen) ||
    one.depth - other.depth ||
    compareText(one.path, other.path);
  return fields.toSorted(compare).slice(0, MOST_ITEMS);
}

/** The field with this name, or else the one that was plainly meant. */
function fieldNamed(fields: Place[], name: string): Place | undefined {
  const names = fields.map((field) => field.name);
  return fields[names.indexOf(nearMiss(name, names) ?? name)];
}

/** Follows the steps as far as they lead. It keeps their subscripts, and adds those that are missing. */
function follow(root: Place, steps: string[]): { place: Place; isReached: boolean } {
  let place = root;
  for (const step of steps) {
    if (step.startsWith('[')) {
      if (isList(place)) place = itemsOf(place, step);
      continue;
    }
    const next = fieldNamed(fieldsOf(throughLists(place)), nameIn(step));
    if (!next) return { place: throughLists(place), isReached: false };
    place = next;
  }
  return { place: throughLists(place), isReached: true };
}

/** The fields below these, nearest first. */
function* below(fields: Place[]): Generator<[place: Place, depth: number]> {
  const queue = fields.map((field): [Place, number] => [field, 0]);
  for (const [place, depth] of queue) {
    if (depth > 0) yield [place, depth];
    // managedFields repeats the name of every field.
    if (depth >= DEEPEST || queue.length > MOST_SEARCHED || place.name === 'managedFields')
      continue;
    for (const field of fieldsOf(place)) queue.push([throughLists(field), depth + 1]);
  }
}

/** The fields that complete the prefix at its own level, and then those further down with its last letters. */
export function completePath(root: Place, prefix: string): RankedField[] {
  const steps = stepsOf(prefix);
  const last = steps.findLastIndex((step) => step.startsWith('.'));
  const isClosed = last < steps.length - 1 && prefix.endsWith(']');
  const typed = nameIn(steps[last] ?? '');
  const letters = typed.toLowerCase();
  const { place, isReached } = follow(root, steps.slice(0, Math.max(0, last)));
  if (!isReached && letters === '') return [];

  const found = new Map<string, RankedField>();
  const add = (field: Place, rank: number, depth = 0): void => {
    if (!found.has(field.path)) found.set(field.path, { ...describe(field), rank, depth });
  };
  const fields = fieldsOf(place);
  for (const field of fields) {
    const name = field.name.toLowerCase();
    if (name === letters) {
      const named = isClosed ? follow(field, steps.slice(last + 1)).place : throughLists(field);
      add(named, RANKS.same);
      for (const inner of fieldsOf(named)) add(throughLists(inner), RANKS.inside);
    } else if (name.includes(letters)) {
      add(throughLists(field), name.startsWith(letters) ? RANKS.begins : RANKS.holds);
    }
  }
  if (letters.length >= SHORTEST_DEEP && !isClosed) {
    for (const [field, depth] of below(fields.map(throughLists))) {
      const at = field.name.toLowerCase().indexOf(letters);
      if (at >= 0) add(field, at === 0 ? RANKS.deepBegins : RANKS.deepHolds, depth);
    }
  }
  const meant = fieldNamed(fields, typed);
  if (meant) add(throughLists(meant), RANKS.typo);
  return bestFields([...found.values()]);
}
