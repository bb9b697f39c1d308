/** Quantities as apimachinery computes and prints them. `quantity.ts` is the quick, rounded way. */

export type Notation = 'decimal' | 'binary' | 'exponent';

export interface Quantity {
  /** In billionths, the finest part that Kubernetes keeps. */
  nanos: bigint;
  notation: Notation;
}

export const NANOS_PER_UNIT = 1_000_000_000n;

const QUANTITY = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:([KMGTPE]i)|([numkMGTPE])|[eE]([+-]?\d+))?$/;

const BINARY_SUFFIXES = ['', 'Ki', 'Mi', 'Gi', 'Ti', 'Pi', 'Ei'];
/** Each suffix is a thousand times the one before it, starting from a billionth. */
const DECIMAL_SUFFIXES = ['n', 'u', 'm', '', 'k', 'M', 'G', 'T', 'P', 'E'];

/** Kubernetes cuts a binary quantity down to the largest 64-bit integer. */
const LARGEST_BINARY = (2n ** 63n - 1n) * NANOS_PER_UNIT;

/**
 * Both limits are beyond the range of a double. They keep `1e999999999` from costing minutes and
 * gigabytes.
 */
const LARGEST_EXPONENT = 1000;
const LONGEST_TEXT = 1000;

/** A part finer than a billionth rounds away from zero. Throws an error that names the value. */
export function readQuantity(value: string | number): Quantity {
  const text = String(value);
  const match = text.length <= LONGEST_TEXT ? QUANTITY.exec(text) : null;
  if (!match) throw new Error(`${quoted(text)} is not a quantity, such as 250m or 2Gi`);
  const [, sign, whole = '', fraction = '', binary, decimal = '', exponent] = match;
  if (Math.abs(Number(exponent ?? 0)) > LARGEST_EXPONENT) {
    throw new Error(`${quoted(text)} is not a quantity: its exponent is over ${LARGEST_EXPONENT}`);
  }

  const digits = BigInt(whole + fraction) * 1024n ** BigInt(BINARY_SUFFIXES.indexOf(binary ?? ''));
  const shift = 3 * DECIMAL_SUFFIXES.indexOf(decimal) + Number(exponent ?? 0) - fraction.length;
  const scale = 10n ** BigInt(Math.abs(shift));
  const exact = shift < 0 ? divideUp(digits, scale) : digits * scale;
  const size = binary && exact > LARGEST_BINARY ? LARGEST_BINARY : exact;

  let notation: Notation = exponent === undefined ? 'decimal' : 'exponent';
  if (binary && size >= NANOS_PER_UNIT) notation = 'binary';
  return { nanos: sign === '-' ? -size : size, notation };
}

/**
 * The shortest form without a fraction. A value that binary notation cannot express exactly is
 * written in decimal.
 */
export function formatQuantity({ nanos, notation }: Quantity): string {
  if (nanos === 0n) return '0';
  const units = nanos / NANOS_PER_UNIT;
  const isWhole = nanos % NANOS_PER_UNIT === 0n;
  if (notation === 'binary' && isWhole && (units >= 1024n || units <= -1024n)) {
    const [digits, steps] = factorOut(units, 1024n, BINARY_SUFFIXES.length - 1);
    return `${digits}${BINARY_SUFFIXES[steps]}`;
  }
  if (notation === 'exponent') {
    const [digits, steps] = factorOut(nanos, 1000n, Infinity);
    const exponent = 3 * steps - 9;
    return exponent === 0 ? `${digits}` : `${digits}e${exponent}`;
  }
  const [digits, steps] = factorOut(nanos, 1000n, DECIMAL_SUFFIXES.length - 1);
  return `${digits}${DECIMAL_SUFFIXES[steps]}`;
}

/** `0.5` gives `500m`, and `1024Mi` gives `1Gi`. Throws as `readQuantity` does. */
export function canonicalQuantity(value: string | number): string {
  return formatQuantity(readQuantity(value));
}

/** The canonical sum, in the notation of the first operand that is not zero. */
export function addQuantities(texts: string[]): string {
  const sum: Quantity = { nanos: 0n, notation: 'decimal' };
  for (const { nanos, notation } of texts.map(readQuantity)) {
    if (sum.nanos === 0n) sum.notation = notation;
    sum.nanos += nanos;
  }
  return formatQuantity(sum);
}

/** The next multiple of `step`, away from zero. */
export function roundUp(nanos: bigint, step: bigint): bigint {
  return nanos < 0n ? -roundUp(-nanos, step) : divideUp(nanos, step) * step;
}

function divideUp(size: bigint, divisor: bigint): bigint {
  return (size + divisor - 1n) / divisor;
}

function factorOut(value: bigint, base: bigint, most: number): [rest: bigint, steps: number] {
  let rest = value;
  let steps = 0;
  for (; steps < most && rest % base === 0n; steps++) rest /= base;
  return [rest, steps];
}

function quoted(text: string): string {
  return JSON.stringify(text.length > 40 ? `${text.slice(0, 40)}…` : text);
}
