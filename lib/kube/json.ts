/** Matches a number, or a string so that digits within it are skipped. */
const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;
const LONG_INTEGER = /^-?\d{16,}$/;
/** Digits within a hash or an id do not count, since no value begins there. */
const MAY_HAVE_LONG_INTEGER = /(?:^|[:,[\s])-?\d{16}/;

/** `JSON.parse`, except that an integer which a double cannot hold becomes a bigint. */
export function parseLosslessJson(text: string): unknown {
  if (!MAY_HAVE_LONG_INTEGER.test(text)) return JSON.parse(text);
  const mark = `bigint-${Math.random().toString(36).slice(2)}:`;
  const marked = text.replace(TOKEN, (token) =>
    LONG_INTEGER.test(token) && !Number.isSafeInteger(Number(token)) ? `"${mark}${token}"` : token,
  );
  return JSON.parse(marked, (_, value: unknown) =>
    typeof value === 'string' && value.startsWith(mark) ? BigInt(value.slice(mark.length)) : value,
  );
}

/** `JSON.stringify`, except that a bigint is written as its digits. */
export function stringifyLosslessJson(value: unknown): string {
  if (!hasBigInt(value)) return JSON.stringify(value);
  const mark = `bigint-${Math.random().toString(36).slice(2)}:`;
  const text = JSON.stringify(value, (_, inner: unknown) =>
    typeof inner === 'bigint' ? `${mark}${inner}` : inner,
  );
  return text.replace(new RegExp(`"${mark}(-?\\d+)"`, 'g'), '$1');
}

function hasBigInt(value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return typeof value === 'bigint';
  return Object.values(value).some(hasBigInt);
}
