/** Orders by UTF-16 unit, the same in every locale. */
export function compareText(left: string, right: string): number {
  return left < right ? -1 : left > right ? 1 : 0;
}

/**
 * Text whose plain order is the natural order of the original, in which `db-2` precedes `db-10`.
 * Each number becomes its count of digits (a 9 for every nine, then the remainder), those digits,
 * and last its leading zeros. No two texts have the same key.
 */
export function naturalKey(text: string): string {
  let key = '';
  let copied = 0;
  for (let at = 0; at < text.length; at++) {
    if (!isDigit(text.charCodeAt(at))) continue;
    const start = at;
    while (text[at] === '0') at++;
    const first = at;
    while (isDigit(text.charCodeAt(at))) at++;
    const count = at - first;
    key += text.slice(copied, start) + '9'.repeat(count / 9) + (count % 9);
    key += text.slice(first, at) + text.slice(start, first);
    copied = at;
  }
  return key + text.slice(copied);
}

export function isDigit(code: number): boolean {
  return code >= 0x30 && code <= 0x39;
}

export function compareNaturally(left: string, right: string): number {
  return left === right ? 0 : compareText(naturalKey(left), naturalKey(right));
}
