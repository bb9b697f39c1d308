import type { FieldTest } from '@/lib/query/filter';
import type { Dictionary } from '@/lib/storage/columns/dictionary';
import { areAscii } from './byte-glob';
import { codesWithKey } from './label-keys';
import { bySignature } from './prefilter';
import { scratch } from './scratch';

const workingCodes = scratch(Uint32Array);

/**
 * The distinct codes whose values pass, with 0 if having no value does. `inUse` gives the codes of
 * the rows that are being tested, and is for when those are far fewer than the dictionary's. Other
 * codes may then be left out.
 */
export function passingCodes(
  dictionary: Dictionary,
  filter: FieldTest,
  inUse?: () => Iterable<number>,
): Uint32Array {
  const { values } = dictionary;
  const codes = candidatesOf(dictionary, filter, inUse);
  const passing = filter.test(null) ? [0] : [];
  const isDecided = filter.labelKey !== undefined || filter.only !== undefined;
  for (let index = 0; index < codes.length; index++) {
    const value = values[codes[index]!]!;
    if (value !== null && (isDecided || filter.test(value))) passing.push(codes[index]!);
  }
  return new Uint32Array(passing);
}

function candidatesOf(
  dictionary: Dictionary,
  { only, labelKey, globs, containing = globs }: FieldTest,
  inUse?: () => Iterable<number>,
): Uint32Array {
  if (only) return Uint32Array.from(new Set(only), (value) => dictionary.codeOf(value) ?? 0);
  const all = inUse ? Uint32Array.from(new Set(inUse())) : everyCode(dictionary.values.length);
  if (labelKey !== undefined) {
    const hasKey = codesWithKey(dictionary, labelKey);
    return all.filter((code) => hasKey[code]);
  }
  return containing && areAscii(containing)
    ? bySignature(dictionary.signatures, containing, all, all)
    : all;
}

function everyCode(count: number): Uint32Array {
  const codes = workingCodes(count);
  for (let code = 0; code < count; code++) codes[code] = code;
  return codes;
}
