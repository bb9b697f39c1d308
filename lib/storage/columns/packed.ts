import type { Value } from '@/lib/storage/row';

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
