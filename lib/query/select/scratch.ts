type Numbers = Uint32Array | Float64Array;

/**
 * Returns a function that gives a working array of a length, with any content, which is valid until
 * that function is next called. A query over a million rows would otherwise allocate 30 MB, and
 * every third query would pay for a full garbage collection.
 */
export function scratch<Array extends Numbers>(
  Type: new (length: number) => Array,
): (length: number) => Array {
  let held = new Type(0);
  return (length) => {
    if (length > held.length) held = new Type(Math.ceil(length * 1.25));
    return held.subarray(0, length) as Array;
  };
}
