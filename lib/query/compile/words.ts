import type { Cell } from '@/lib/api/window';
import { foldCase, type Glob } from '@/lib/kube/glob';
import { exactHostOf, wildcardOver } from '@/lib/kube/values/address';
import { namedBy, spellingsOf, withDefaultTag } from '@/lib/kube/values/image';
import { anyOf, globTest, oneOf, testOf, type FieldTest, type Filter } from '@/lib/query/filter';
import type { ViewColumn } from '@/lib/query/view-column';
import { traitField } from '@/lib/storage/row';

/** A shorter word is a part of nearly every cell, and is sought in names alone. */
const SHORTEST_IN_CELLS = 3;

const PLACEHOLDER = /^<\w+>$/;

const OPPOSITE = /(Not[A-Z]|Un)[a-z]+/g;

export const anywhere = (glob: Glob): Glob => ['', ...glob, ''];

/** The whole host that a word names, which must not find `10.0.0.12` for `10.0.0.1`. */
export function hostIn(glob: Glob): string | undefined {
  return glob.length === 1 ? exactHostOf(glob[0]!) : undefined;
}

/** The addresses that these name: a URL stands for its host, and a host for its wildcard too. */
export function addressGlobs(globs: Glob[]): Glob[] {
  return globs.flatMap((glob) => {
    if (glob.length > 1) return [glob];
    const host = hostIn(glob) ?? glob[0]!;
    return [host, ...wildcardOver(host)].map((one) => [one]);
  });
}

/** Those addresses, and also any address that contains a word which is not a complete address. */
export function partialAddressGlobs(globs: Glob[]): Glob[] {
  return [...addressGlobs(globs), ...globs.filter((glob) => !hostIn(glob)).map(anywhere)];
}

/** A row's addresses are one text. A search of its bytes decides, or leaves few rows to take apart. */
export function addressTest(globs: Glob[]): Filter {
  const isPlain = (piece = ''): boolean => piece !== '' && !piece.includes(' ');
  const inText = globs.flatMap((glob): Glob[] => {
    if (glob.length === 1 && isPlain(glob[0])) return [anywhere([` ${glob[0]} `])];
    return glob.length === 3 && !glob[0] && isPlain(glob[1]) && !glob[2] ? [glob] : [];
  });
  if (inText.length === globs.length) return globTest('addresses', inText);
  const roughly = globTest('addresses', globs.map(anywhere));
  const { test } = globTest('addresses', globs);
  const isAny = (spaced: Cell): boolean => `${spaced ?? ''}`.split(' ').slice(1, -1).some(test);
  return { type: 'all', filters: [roughly, testOf('addresses', isAny)] };
}

/** Matches an image however either side spells it. */
export function imageTest(field: string, globs: Glob[]): FieldTest {
  const references = globs
    .filter((glob) => glob.length === 1)
    .map(([one]) => namedBy(foldCase(one!)));
  const patterns = globs.filter((glob) => glob.length > 1);
  const { test } = globTest(field, patterns);
  return testOf(field, (value) => {
    const image = foldCase(`${value ?? ''}`);
    if (references.some((names) => names(image))) return true;
    if (patterns.length === 0) return false;
    const tagged = withDefaultTag(image);
    return spellingsOf(image).some(test) || (tagged !== image && spellingsOf(tagged).some(test));
  });
}

/** Matches the digests that a pod's status says are running. A shorter part of one would hit many by chance. */
export function digestTests(globs: Glob[], shortest = 7): FieldTest[] {
  const isDigest = (text: string): boolean =>
    /sha\d+:/i.test(text) || (/^[\da-f]+$/i.test(text) && text.length >= shortest);
  const digests = globs.filter((glob) => isDigest(glob.join('')));
  if (digests.length === 0) return [];
  const { field, test } = imageTest(traitField('digests').id, digests);
  const isAny = (spaced: Cell): boolean => spaced !== null && `${spaced}`.split(' ').some(test);
  return [testOf(field, isAny)];
}

/** For `name:tag` typed without a key. The tag may be only begun. */
export function typedImageTests(glob: Glob): FieldTest[] {
  const begun = [...glob, ''];
  const globs = [glob, begun, ['', `/${begun[0]}`, ...begun.slice(1)]];
  return [imageTest('images', globs), ...digestTests([glob])];
}

/** What a plain word finds in a table: a name, a cell, an address, a label, or an image with its tag. */
export function wordTest(globs: Glob[], columns: ViewColumn[]): Filter {
  const hosts = globs.flatMap((glob) => hostIn(glob) ?? []);
  const parts = globs.filter((glob) => !hostIn(glob));
  const long = globs.filter((glob) => glob.join('').length >= SHORTEST_IN_CELLS);
  const longParts = long.filter((glob) => parts.includes(glob));
  const cells = columns
    .filter(({ column }) => column.type === 'string')
    .map(({ field }) => field.id);
  const filters: Filter[] = [];
  if (parts.length > 0) filters.push(globTest('name', parts.map(anywhere)));
  if (longParts.length > 0) {
    const status = columns.find(({ column }) => column.id === 'status')?.field.id;
    for (const field of [...cells, 'healthMessage']) {
      const isStatus = field === status || field === 'healthMessage';
      filters.push((isStatus ? statusTest : cellTest)(field, longParts));
    }
  }
  if (hosts.length > 0) filters.push(...['name', ...cells].map((field) => hostTest(field, hosts)));
  if (long.length > 0) {
    filters.push(
      ...['cluster', 'namespace', 'health'].map((field) => globTest(field, long)),
      addressTest(partialAddressGlobs(long)),
      labelTest(long),
      ...long.filter((glob) => /[:/]/.test(glob.join(''))).flatMap(typedImageTests),
    );
  }
  return anyOf(filters);
}

/** The table shows no text for `<none>`, so no word finds it. */
function cellTest(field: string, globs: Glob[]): Filter {
  const contains = globTest(field, globs.map(anywhere));
  if (!['<none>', '<unset>', '<unknown>'].some(contains.test)) return contains;
  return {
    type: 'all',
    filters: [contains, testOf(field, (cell) => !PLACEHOLDER.test(`${cell}`))],
  };
}

/** `Ready` does not find `NotReady`, nor `available` `Unavailable`. */
function statusTest(field: string, globs: Glob[]): Filter {
  const { test } = globTest(field, globs.map(anywhere));
  const isInOpposite = globTest(
    field,
    globs.flatMap(([first, ...rest]) => ['not', 'un'].map((no) => anywhere([no + first, ...rest]))),
  ).test;
  const withoutOpposites = (cell: Cell): string => `${cell}`.replace(OPPOSITE, ' ');
  return {
    type: 'all',
    filters: [
      cellTest(field, globs),
      testOf(field, (cell) => !isInOpposite(cell) || test(withoutOpposites(cell))),
    ],
  };
}

/** Text that has one of these hosts in full, as a list of endpoints or an Event's message may. */
function hostTest(field: string, hosts: string[]): Filter {
  const escaped = hosts.map((host) => host.replaceAll('.', '\\.'));
  const whole = new RegExp(`(?<![\\w.-])(${escaped.join('|')})(?![\\w-]|\\.\\w)`, 'i');
  const contains = globTest(
    field,
    hosts.map((host) => anywhere([host])),
  );
  // Both tests are of one field, so the scan keeps their order, and few rows reach the second.
  return { type: 'all', filters: [contains, testOf(field, (cell) => whole.test(`${cell}`))] };
}

/** A whole value, or a whole `key=value`. */
function labelTest(globs: Glob[]): Filter {
  const words = globs.filter((glob) => glob.length === 1).map(([word]) => word!);
  if (words.every((word) => word.includes('='))) return oneOf('labels', words);
  const endings = words.map((word) => `=${word}`);
  const test: FieldTest['test'] = (label) =>
    typeof label === 'string' &&
    (words.includes(label) || endings.some((ending) => label.endsWith(ending)));
  return { ...testOf('labels', test), containing: words.map((word) => [foldCase(word)]) };
}
