import { isDigit, naturalKey } from '@/lib/kube/text';
import { NO_RANK, type SortStep } from '@/lib/query/order';
import type { SharedColumn } from '@/lib/storage/columns/shared-column';
import type { TextColumn } from '@/lib/storage/columns/text-column';
import { type AnyColumn, type Table } from '@/lib/storage/table';
import { codedField, type Coded } from './coded';
import { numbersOf } from './numbers';
import { scratch } from './scratch';

/**
 * A number for each row that orders the rows as one sort step does, as far as it goes. The
 * natural key of text is taken a few characters at a time, like a digit of a very long number.
 */
export interface Digits {
  values: Float64Array;
  /** The depth at which rows with this digit may still differ, or undefined if they are equal. */
  depthAfter(digit: number): number | undefined;
}

/** As many as a double holds exactly, each counted from one so that zero can mean "has ended". */
const BYTES = { perDigit: 6, base: 257 };
const UNITS = { perDigit: 3, base: 65537 };

const POWERS = Array.from({ length: BYTES.perDigit + 1 }, (_, power) => BYTES.base ** power);

const ZERO = 0x30;

const workingDigits = scratch(Float64Array);

const naturalKeys = new WeakMap<SharedColumn, { texts: string[]; keys: string[] }>();

/** The rows' keys must be equal up to `depth`. The result is valid until the next call. */
export function digitsOf(table: Table, step: SortStep, slots: Uint32Array, depth: number): Digits {
  const { field, rank } = step;
  const column = table.column(field.id);
  if (column?.storage === 'number') {
    return { values: numbersOf(table, field, slots, NO_RANK), depthAfter: () => undefined };
  }
  if (column?.storage === 'text' && !rank && !field.lookUp)
    return digitsOfBytes(column, slots, depth);

  const coded = codedField(table, field, slots);
  const distinct = distinctCodes(coded);
  if (rank) {
    const ranks = distinct.map((code) => rank(coded.valueOf(code)));
    return { values: spread(coded, distinct, ranks), depthAfter: () => undefined };
  }
  const { digits, depthAfter } = digitsOfTexts(
    field.lookUp ? undefined : column,
    distinct,
    (code) => `${coded.valueOf(code) ?? ''}`,
    depth,
  );
  return { values: spread(coded, distinct, digits), depthAfter };
}

/** The digit of each of these codes' texts. */
export function digitsOfTexts(
  column: AnyColumn | undefined,
  codes: number[],
  textOf: (code: number) => string,
  depth: number,
): { digits: number[] } & Pick<Digits, 'depthAfter'> {
  const keyOf = column?.storage === 'shared' ? rememberedKeys(column) : naturalKey;
  const keys = codes.map((code) => keyOf(textOf(code), code));
  const start = commonLength(keys, depth);
  const packing = keys.some((key) => hasWideUnit(key, start)) ? UNITS : BYTES;
  return {
    digits: keys.map((key) => digitOfText(key, start, packing)),
    depthAfter: depthAfter(packing, start),
  };
}

/** A million pods have tens of thousands of nodes, whose keys cost more to make than to order. */
function rememberedKeys(column: SharedColumn): (text: string, code: number) => string {
  const known = naturalKeys.get(column) ?? { texts: [], keys: [] };
  naturalKeys.set(column, known);
  const { texts, keys } = known;
  return (text, code) => {
    // A code that was freed may have gone to another value.
    if (texts[code] !== text) {
      texts[code] = text;
      keys[code] = naturalKey(text);
    }
    return keys[code]!;
  };
}

function hasWideUnit(text: string, start: number): boolean {
  const end = Math.min(text.length, start + BYTES.perDigit);
  for (let at = start; at < end; at++) if (text.charCodeAt(at) > 0xff) return true;
  return false;
}

function depthAfter({ perDigit, base }: typeof BYTES, start: number): Digits['depthAfter'] {
  return (digit) => (digit % base === 0 ? undefined : start + perDigit);
}

function distinctCodes({ codes, size }: Coded): number[] {
  const seen = new Uint8Array(size);
  for (let index = 0; index < codes.length; index++) seen[codes[index]!] = 1;
  const distinct: number[] = [];
  for (let code = 0; code < size; code++) if (seen[code]) distinct.push(code);
  return distinct;
}

function spread({ codes, size }: Coded, distinct: number[], digits: number[]): Float64Array {
  const byCode = new Float64Array(size);
  distinct.forEach((code, index) => (byCode[code] = digits[index]!));
  const values = workingDigits(codes.length);
  for (let index = 0; index < codes.length; index++) values[index] = byCode[codes[index]!]!;
  return values;
}

/** Skipping what all share keeps a long prefix, such as an ARN's, from costing a pass a digit. */
function commonLength(texts: string[], depth: number): number {
  const first = texts[0] ?? '';
  let common = first.length;
  for (let index = 1; index < texts.length && common > depth; index++) {
    let at = depth;
    while (at < common && texts[index]!.charCodeAt(at) === first.charCodeAt(at)) at++;
    common = at;
  }
  return common;
}

function digitOfText(text: string, start: number, { perDigit, base }: typeof BYTES): number {
  let digit = 0;
  for (let at = start; at < start + perDigit; at++) {
    digit = digit * base + (at < text.length ? text.charCodeAt(at) + 1 : 0);
  }
  return digit;
}

/** Strings compare by UTF-16, in which U+E000 to U+FFFF (bytes EE and EF) follow all the rest. */
const BYTE_ORDER = Uint16Array.from({ length: 256 }, (_, byte) =>
  byte === 0xee || byte === 0xef ? byte + 8 : byte + 1,
);

function digitsOfBytes(column: TextColumn, slots: Uint32Array, depth: number): Digits {
  const { units, starts, lengths } = column.arena;
  const common = commonBytes(column, slots);
  const first = starts[slots[0]!]!;
  const commonKey = naturalKey(units.toString('latin1', first, first + common)).length;
  const start = Math.max(depth, commonKey);
  const values = workingDigits(slots.length);
  for (let index = 0; index < slots.length; index++) {
    const slot = slots[index]!;
    const at = starts[slot]!;
    values[index] = digitOfBytes(units, at + common, at + lengths[slot]!, start - commonKey);
  }
  return { values, depthAfter: depthAfter(BYTES, start) };
}

/** A digit of the bytes' `naturalKey` after `skip` of its characters, without making that key. */
export function digitOfBytes(bytes: Uint8Array, at: number, end: number, skip: number): number {
  let digit = 0;
  let wanted = BYTES.perDigit;
  // Most names begin with letters, and three at a time need only integer arithmetic.
  for (; skip === 0 && wanted > 0 && at + 3 <= end; at += 3, wanted -= 3) {
    const first = BYTE_ORDER[bytes[at]!]!;
    const second = BYTE_ORDER[bytes[at + 1]!]!;
    const third = BYTE_ORDER[bytes[at + 2]!]!;
    if (isDigit(first - 1) || isDigit(second - 1) || isDigit(third - 1)) break;
    digit = digit * POWERS[3]! + ((first * BYTES.base + second) * BYTES.base + third);
  }
  while (wanted > 0 && at < end) {
    if (!isDigit(bytes[at]!)) {
      if (skip > 0) {
        skip--;
      } else {
        digit = digit * BYTES.base + BYTE_ORDER[bytes[at]!]!;
        wanted--;
      }
      at++;
      continue;
    }
    const start = at;
    while (at < end && bytes[at] === ZERO) at++;
    const first = at;
    while (at < end && isDigit(bytes[at]!)) at++;
    const count = at - first;
    const nines = (count / 9) | 0;
    const length = nines + 1 + at - start;
    for (let place = skip; place < length && wanted > 0; place++, wanted--) {
      const from = first + place - nines - 1;
      const ofCount = ZERO + (place < nines ? 9 : count % 9);
      digit = digit * BYTES.base + 1 + (from < first ? ofCount : from < at ? bytes[from]! : ZERO);
    }
    skip = skip > length ? skip - length : 0;
  }
  return digit * POWERS[wanted]!;
}

/** How many bytes all rows begin with, short of a number that some may continue. */
export function commonBytes(column: TextColumn, slots: Uint32Array): number {
  const { units, starts, lengths } = column.arena;
  const first = starts[slots[0]!]!;
  let common = lengths[slots[0]!]!;
  for (let index = 1; index < slots.length && common > 0; index++) {
    const start = starts[slots[index]!]!;
    const limit = Math.min(common, lengths[slots[index]!]!);
    common = 0;
    while (common < limit && units[start + common] === units[first + common]) common++;
  }
  while (common > 0 && isDigit(units[first + common - 1]!)) common--;
  return common;
}
