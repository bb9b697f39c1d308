import type { Storage, Value } from '@/lib/storage/row';

/** One field of a batch of rows, in a form that crosses threads without a copy for each row. */
export type Packed = PackedNumbers | PackedText | PackedShared | PackedLists;

export interface PackedNumbers {
  storage: 'number';
  /** NaN where there is no value. */
  numbers: Float64Array;
}

export interface PackedText {
  storage: 'text';
  /** UTF-8. Row N is `bounds[N]` to `bounds[N + 1]`; no value is the empty string. */
  bytes: Uint8Array;
  bounds: Uint32Array;
}

export interface PackedShared {
  storage: 'shared';
  values: (string | null)[];
  codes: Uint32Array;
}

export interface PackedLists {
  storage: 'list';
  values: (string | null)[];
  /** Row N is `bounds[N]` to `bounds[N + 1]`. */
  codes: Uint32Array;
  bounds: Uint32Array;
}

export function pack(storage: Storage, rows: Value[]): Packed {
  switch (storage) {
    case 'number':
      return { storage, numbers: new Float64Array(rows.map((row) => Number(row ?? NaN))) };
    case 'text': {
      const texts = rows.map((row) => `${row ?? ''}`.toWellFormed());
      const bounds = boundsOf(texts.map((text) => Buffer.byteLength(text)));
      return { storage, bytes: new TextEncoder().encode(texts.join('')), bounds };
    }
    case 'shared':
      return { storage, ...encode(rows.map((row) => (row === null ? null : `${row}`))) };
    case 'list': {
      const lists = rows as string[][];
      return { storage, ...encode(lists.flat()), bounds: boundsOf(lists.map((one) => one.length)) };
    }
  }
}

export function unpack(packed: Packed, index: number): Value {
  switch (packed.storage) {
    case 'number':
      return Number.isNaN(packed.numbers[index]) ? null : packed.numbers[index]!;
    case 'text':
      return decoder.decode(packed.bytes.subarray(packed.bounds[index], packed.bounds[index + 1]));
    case 'shared':
      return packed.values[packed.codes[index]!]!;
    case 'list': {
      const { values, codes, bounds } = packed;
      const list: string[] = [];
      for (let at = bounds[index]!; at < bounds[index + 1]!; at++) list.push(values[codes[at]!]!);
      return list;
    }
  }
}

const decoder = new TextDecoder('utf-8', { ignoreBOM: true });

function boundsOf(lengths: number[]): Uint32Array {
  const bounds = new Uint32Array(lengths.length + 1);
  lengths.forEach((length, index) => (bounds[index + 1] = bounds[index]! + length));
  return bounds;
}

function encode(entries: (string | null)[]): { values: (string | null)[]; codes: Uint32Array } {
  const known = new Map<string | null, number>();
  const codes = new Uint32Array(entries.length);
  entries.forEach((entry, index) => {
    let code = known.get(entry);
    if (code === undefined) known.set(entry, (code = known.size));
    codes[index] = code;
  });
  return { values: [...known.keys()], codes };
}
