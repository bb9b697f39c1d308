import { looksRandom, textInBase64 } from '@/lib/kube/secrets/encoded';
import { HIDDEN } from '@/lib/kube/secrets/secret';
import { isSecretManifest } from '@/lib/kube/secrets/secret-manifest';
import { rangesByName } from './assignments';
import { memoized } from './memoized';
import { rangesByShape, type Range } from './shapes';

/** A variable, an argument or a whole file of settings, with each credential in it hidden. */
export function redactText(text: string, file = ''): string {
  return file === '' ? redactValue(text) : redactWithin(file, text);
}

const redactValue = memoized((text) => redactWithin('', text));

function redactWithin(file: string, text: string): string {
  if (isSecretManifest(text) || encodesCredential(text)) return HIDDEN;
  return hide(text, [...rangesByShape(text), ...rangesByName(text, false, file)]);
}

/** Redacts a sentence, in which a word such as "token" or "secret" does not name a value. */
export const redactMessage = memoized((text): string =>
  hide(text, [...rangesByShape(text), ...rangesByName(text, true)]),
);

/** Whether the whole value looks like a generated key. Certificates and checksums in hex do not. */
export function looksLikeKey(text: string): boolean {
  return /^[\w+/-]{24,128}={0,2}$/.test(text) && looksRandom(text);
}

function encodesCredential(text: string): boolean {
  const decoded = text.length >= 16 ? textInBase64(text) : undefined;
  return decoded !== undefined && redactText(decoded) !== decoded;
}

function hide(text: string, ranges: Range[]): string {
  let result = '';
  let kept = 0;
  for (const [start, end] of ranges.sort((a, b) => a[0] - b[0])) {
    if (start >= kept && end > start) result += text.slice(kept, start) + HIDDEN;
    if (end > start) kept = Math.max(kept, end);
  }
  return result + text.slice(kept);
}
