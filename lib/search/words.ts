import type { MatchedField } from '@/lib/api/features/search';
import type { Glob } from '@/lib/kube/glob';
import {
  addressGlobs,
  addressTest,
  anywhere,
  digestTests,
  hostIn,
  imageTest,
  partialAddressGlobs,
} from '@/lib/query/compile/words';
import { globTest, testOf, type FieldTest, type Filter } from '@/lib/query/filter';
import { cellField, type StoredRow } from '@/lib/storage/row';

/** One way in which a word can match. */
export interface Tier {
  field: MatchedField;
  score: number;
  filter: Filter;
  /** The row's value that matches, if any does. */
  valueIn(row: StoredRow): string | undefined;
  /** Better ways to match, which are possible only where this one matches. */
  closer?: Pick<Tier, 'score' | 'filter'>[];
}

const NODE_FIELD = cellField({ id: 'node', type: 'string' }).id;
const STATUS_FIELD = cellField({ id: 'status', type: 'string' }).id;

/** A shorter start of a uid would match one object in a few thousand by chance. */
const UID_START = /^[0-9a-f]{8}[0-9a-f-]*$/i;

/** The ways in which a word can match, best first. A comma gives the word its alternatives. */
export function tiersOf(globs: Glob[]): Tier[] {
  const parts = globs.map((glob) => (hostIn(glob) ? [hostIn(glob)!] : anywhere(glob)));
  const leading = globs.map((glob) => [...glob, '']);
  const closer = [
    { score: 6, filter: globTest('name', leading) },
    { score: 9, filter: globTest('name', globs) },
  ];
  const addresses = partialAddressGlobs(globs);
  const uids = leading.filter(([start = '']) => UID_START.test(start));
  const inImage = globTest('images', globs.map(anywhere));
  const references = imageTest(
    'images',
    globs.filter((glob) => /[:/]/.test(glob.join(''))),
  );
  const isReference = globs.some((glob) => /[:/]/.test(glob.join('')));
  const images = isReference
    ? testOf('images', (image) => inImage.test(image) || references.test(image))
    : inImage;
  return [
    ...(uids.length > 0 ? [tier('uid', 8, globTest('uid', uids))] : []),
    { ...tier('name', 5, globTest('name', parts)), closer },
    {
      ...tier('address', 4, globTest('addresses', addresses)),
      filter: addressTest(addresses),
      closer: [{ score: 8, filter: addressTest(addressGlobs(globs)) }],
    },
    ...imageTiers([images, ...digestTests([...globs, ...globs.map(anywhere)])]),
    tier('label', 2, labelTest(globs, parts)),
    tier('node', 1, globTest(NODE_FIELD, parts)),
    ...[STATUS_FIELD, 'healthMessage'].map((field) => tier('status', 1, globTest(field, globs))),
  ];
}

export function imageTiers(tests: FieldTest[]): Tier[] {
  return tests.map((test) => tier('image', 3, test));
}

function tier(field: MatchedField, score: number, filter: FieldTest): Tier {
  const isSpaced = field === 'address' || field === 'image';
  const valueIn = (row: StoredRow): string | undefined => {
    const held = [row[filter.field] ?? []].flat().map(String);
    return (isSpaced ? held.flatMap((text) => text.trim().split(' ')) : held).find(filter.test);
  };
  return { field, score, filter, valueIn };
}

/** A part of a value, or a whole `key=value`. A part of a key would match nearly everything. */
function labelTest(globs: Glob[], parts: Glob[]): FieldTest {
  const whole = globTest('labels', globs);
  const inValue = globTest('labels', parts);
  const test: FieldTest['test'] = (entry) => {
    if (typeof entry !== 'string') return false;
    return inValue.test(entry.slice(entry.indexOf('=') + 1)) || whole.test(entry);
  };
  return { type: 'test', field: 'labels', test, containing: [...inValue.globs!, ...whole.globs!] };
}
