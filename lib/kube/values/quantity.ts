const QUANTITY = /^([+-]?(?:\d+(?:\.\d*)?|\.\d+))(?:([KMGTPE])i|([numkMGTPE])|[eE]([+-]?\d+))?$/;

const BINARY_PREFIXES = 'KMGTPE';

const DECIMAL_EXPONENTS: Record<string, number> = {
  n: -9,
  u: -6,
  m: -3,
  k: 3,
  M: 6,
  G: 9,
  T: 12,
  P: 15,
  E: 18,
};

/** The value of `250m`, `10Gi` or `1e3`, to the nearest double; undefined for any other text. */
export function parseQuantity(text: string): number | undefined {
  // Most cells are words, and every character that may start a quantity sorts before them.
  if (!(text.charCodeAt(0) <= 0x39)) return undefined;
  const match = QUANTITY.exec(text);
  if (!match) return undefined;
  const [, digits, binary, decimal, exponent] = match;
  // Scaling in the text keeps `9m` equal to `0.009`, which a multiplication would not.
  const value = binary
    ? Number(digits) * 1024 ** (BINARY_PREFIXES.indexOf(binary) + 1)
    : Number(`${digits}e${decimal ? DECIMAL_EXPONENTS[decimal] : (exponent ?? 0)}`);
  return Number.isFinite(value) ? value : undefined;
}
