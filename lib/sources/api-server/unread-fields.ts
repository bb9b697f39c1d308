import { parseAnswer } from '@/lib/sources/transport/client';

const BACKSLASH = 0x5c;

/** The object, its metadata, and then the list. */
const MANAGED_FIELDS_LEVEL = 2;

/**
 * The fields of an object that no row is made from. Finding the end of a value takes a quarter of
 * the time that parsing it does, and most of a pod's text is of such fields.
 */
export class UnreadFields {
  /** How deep within an object such a field can lie. The object's own fields are at level 1. */
  readonly deepestLevel: number;
  /** Each as it is written before its value, by the last letter of its name. */
  private readonly keys: { text: Buffer; level?: number }[][] = Array.from(
    { length: 256 },
    () => [],
  );

  /** `managedFields` counts only in the metadata, and any other name at every depth. */
  constructor(names: readonly string[]) {
    for (const name of names) {
      const level = name === 'managedFields' ? MANAGED_FIELDS_LEVEL : undefined;
      this.keys[name.charCodeAt(name.length - 1)]!.push({ text: Buffer.from(`"${name}":`), level });
    }
    this.deepestLevel = names.some((name) => name !== 'managedFields')
      ? Infinity
      : MANAGED_FIELDS_LEVEL;
  }

  /**
   * Whether the value of such a field opens at this bracket. A name that spans two chunks is
   * missed. The field is then parsed, which is only slower.
   */
  opensAt(chunk: Buffer, bracket: number, level: number): boolean {
    if (bracket < 3) return false;
    for (const key of this.keys[chunk[bracket - 3]!]!) {
      if ((key.level ?? level) === level && isBefore(chunk, bracket, key.text)) return true;
    }
    return false;
  }
}

const known = new Map<string, UnreadFields>();

/** A fleet has thousands of informers, and few different lists of names. */
export function unreadFields(names: readonly string[]): UnreadFields {
  const key = names.join();
  if (!known.has(key)) known.set(key, new UnreadFields(names));
  return known.get(key)!;
}

function isBefore(chunk: Buffer, end: number, text: Buffer): boolean {
  const start = end - text.length;
  if (start < 1) return false;
  for (let index = 0; index < text.length; index++) {
    if (chunk[start + index] !== text[index]) return false;
  }
  return chunk[start - 1] !== BACKSLASH;
}

const scratch = Buffer.allocUnsafeSlow(256 * 1024);

/** Parses JSON without some ranges of it, which are given as their starts and ends in turn. */
export function parseWithout(bytes: Buffer, ranges: readonly number[]): unknown {
  if (ranges.length === 0) return parseAnswer(bytes);
  const kept = bytes.length > scratch.length ? Buffer.allocUnsafe(bytes.length) : scratch;
  kept.set(bytes);
  let length = ranges[0]!;
  for (let at = 1; at < ranges.length; at += 2) {
    const end = ranges[at + 1] ?? bytes.length;
    kept.copyWithin(length, ranges[at]!, end);
    length += end - ranges[at]!;
  }
  return parseAnswer(kept.toString('utf8', 0, length));
}
