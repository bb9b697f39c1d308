/** A number for each row, all below `size`. */
export interface Codes {
  codes: Uint32Array;
  size: number;
}

/** By the number that each distinct pair was given, its two codes. */
export interface Pairs {
  lefts: number[];
  rights: number[];
}

/** Up to this many possible pairs are looked up in one array. */
const MOST_IN_ARRAY = 1 << 20;

/** Numbers the distinct pairs of codes in the order in which they come, and writes those numbers over the left codes. */
export function numberPairs(left: Codes, right: Codes): Pairs {
  return (left.size * right.size <= MOST_IN_ARRAY ? byArray : byMap)(left, right);
}

function byArray({ codes, size }: Codes, { codes: others, size: width }: Codes): Pairs {
  const pairs: Pairs = { lefts: [], rights: [] };
  const numbers = new Uint32Array(size * width);
  for (let index = 0; index < codes.length; index++) {
    const at = codes[index]! * width + others[index]!;
    if (numbers[at] === 0) {
      pairs.lefts.push(codes[index]!);
      numbers[at] = pairs.rights.push(others[index]!);
    }
    codes[index] = numbers[at]! - 1;
  }
  return pairs;
}

/** A right code, such as a node's, mostly comes with the same left one as last time, and then needs no hashing. */
function byMap({ codes }: Codes, { codes: others, size: width }: Codes): Pairs {
  const pairs: Pairs = { lefts: [], rights: [] };
  const lastLeft = new Int32Array(width).fill(-1);
  const lastNumber = new Uint32Array(width);
  const displaced = new Map<number, number>();
  for (let index = 0; index < codes.length; index++) {
    const left = codes[index]!;
    const right = others[index]!;
    if (lastLeft[right] !== left) {
      if (lastLeft[right]! >= 0)
        displaced.set(lastLeft[right]! * width + right, lastNumber[right]!);
      let number = displaced.get(left * width + right);
      if (number === undefined) {
        pairs.lefts.push(left);
        number = pairs.rights.push(right) - 1;
      }
      lastLeft[right] = left;
      lastNumber[right] = number;
    }
    codes[index] = lastNumber[right]!;
  }
  return pairs;
}
