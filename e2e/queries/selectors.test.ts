import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { borrowApiServers } from '@/e2e/support/servers/server-pool';
import { BUILT_IN_RULES } from '@/lib/kinds';
import { ParseError } from '@/lib/kube/parse-error';
import { resourcePath } from '@/lib/kube/reference';
import { escapeFieldValue, parseFieldSelector } from '@/lib/kube/selectors/field-selector';
import { matchesLabels, parseLabelSelector } from '@/lib/kube/selectors/label-selector';
import { addAllSamples, rulesIn, SAMPLE_SETS } from './samples';
import { POD_SAMPLES } from './samples/pods';

const REFUSED = 'refused';

let fleet;
let cluster;
beforeAll(async () => {
  fleet = await borrowApiServers(['real']);
  cluster = fleet.cluster('real');
  await addAllSamples(cluster);
});
afterAll(() => fleet?.stop());

const namesOf = (items) => items.map(({ metadata }) => metadata.name).sort();
const list = async (path) => (await cluster.request('GET', path)).json.items;

async function serverOutcome(path, query) {
  const { status, json } = await cluster.request('GET', `${path}?${new URLSearchParams(query)}`);
  return status === 400 ? REFUSED : namesOf(json.items);
}

function ourOutcome(items, compile) {
  try {
    return namesOf(items.filter(compile()));
  } catch (error) {
    if (error instanceof ParseError) return REFUSED;
    throw error;
  }
}

const soup = (...tokens) => fc.string({ unit: fc.constantFrom(...tokens), maxLength: 7 });
const joined = (term) => fc.array(term, { minLength: 1, maxLength: 3 }).map((all) => all.join(','));

describe('label selectors', () => {
  const path = '/api/v1/namespaces/kube-public/configmaps';
  const KEYS = ['a', 'b', 'in', 'example.com/a', 'constructor'];
  const VALUES = ['', 'a', 'A', 'in', '5', '007', '9007199254740993', '9223372036854775808'];
  const key = fc.constantFrom(...KEYS);
  const value = fc.constantFrom(...VALUES);

  let items;
  beforeAll(async () => {
    for (const [index, labels] of fc.sample(fc.dictionary(key, value), 30).entries()) {
      await cluster.create(path, { metadata: { name: `labelled-${index}`, labels } });
    }
    items = await list(path);
  });

  async function expectAgreement(labelSelector) {
    const ours = ourOutcome(items, () => {
      const requirements = parseLabelSelector(labelSelector);
      return ({ metadata }) => matchesLabels(requirements, metadata.labels ?? {});
    });
    expect(ours, labelSelector).toEqual(await serverOutcome(path, { labelSelector }));
  }

  test.each([
    '',
    ' ',
    ',',
    'a,',
    ',a',
    'a,,b',
    '!',
    '!!a',
    '! a',
    '!a=a',
    'a b',
    'a\tin\n(a)',
    'a=',
    'a==',
    'a===',
    'a!=',
    'a=,b',
    'a= =a',
    'a=!a',
    'a=a=a',
    'a=(a)',
    'a=a a',
    '=a',
    'in',
    'in in (in)',
    'notin notin (notin)',
    'a IN (a)',
    'a in',
    'a in a',
    'a in (a',
    'a in ()',
    'a in (,)',
    'a in (,,)',
    'a in (,,,)',
    'a in (a,)',
    'a in (a,,)',
    'a in (,a)',
    'a in (a,,,)',
    'a in (a,,5)',
    'a in (a 5)',
    'a in ((a))',
    'a notin ()',
    'a in (a)b',
    'a>',
    'a>5',
    'a>=5',
    'a<007',
    'a>-1',
    'a>+1',
    'a>1.5',
    'a>a',
    'a>1_0',
    'a>0x1',
    'a>9007199254740992',
    'a<9223372036854775807',
    'a<9223372036854775808',
    '/a',
    'a/',
    'a/b/c',
    'Example.com/a',
    'a..b/c',
    'a_b/c',
    '-a',
    'a.',
    'é',
    'a=é',
    'a=a/b',
    ...[63, 64].flatMap((length) => ['x'.repeat(length), `a=${'x'.repeat(length)}`]),
    ...[253, 254].map((length) => `${'x'.repeat(length)}/a`),
    `a>${'0'.repeat(64)}`,
  ])('%j is accepted or refused as the server does it', expectAgreement);

  test('random well-formed selectors match what the server matches', async () => {
    const requirement = fc.oneof(
      fc.tuple(fc.constantFrom('', '!'), key),
      fc.tuple(key, fc.constantFrom('=', '==', ' != ', '>', '<'), value),
      fc.tuple(key, fc.constantFrom(' in (', ' notin('), joined(value), fc.constant(')')),
    );
    const selector = joined(requirement.map((parts) => parts.join('')));
    await fc.assert(fc.asyncProperty(selector, expectAgreement), { numRuns: 300 });
  });

  test('random runs of tokens are accepted and refused as the server does', async () => {
    const selector = soup(...'aab5 ,,()=!<>/-', ' in ', ' notin ', 'a in (', '!=');
    await fc.assert(fc.asyncProperty(selector, expectAgreement), { numRuns: 500 });
  });
});

describe('field selectors', () => {
  async function prepare(served) {
    const path = resourcePath(served);
    const items = await list(path);
    const fields = new Map([
      ['metadata.name', ({ metadata }) => metadata.name],
      ['metadata.namespace', ({ metadata }) => metadata.namespace ?? ''],
      ...Object.entries((await rulesIn(cluster, served)).fields),
    ]);

    async function expectAgreement(fieldSelector) {
      const ours = ourOutcome(items, () => {
        const terms = parseFieldSelector(fieldSelector);
        if (terms.some(({ field }) => !fields.has(field))) throw new ParseError('No such field', 0);
        return (item) =>
          terms.every(
            ({ field, value, negated }) => (fields.get(field)(item) === value) !== negated,
          );
      });
      expect.soft(ours, fieldSelector).toEqual(await serverOutcome(path, { fieldSelector }));
    }
    return { items, fields, expectAgreement };
  }

  const OF_ANY_KIND = new Set([
    ...[...BUILT_IN_RULES.values()].flatMap(({ fields }) => Object.keys(fields)),
    'name',
    'metadata.uid',
    'spec.color',
    '.spec.color',
    'spec.value',
    'constructor',
  ]);

  test.each(SAMPLE_SETS.map(({ served }) => [resourcePath(served), served]))(
    '%s has the fields that the server has, with the same values',
    async (_, served) => {
      const { items, fields, expectAgreement } = await prepare(served);
      for (const field of OF_ANY_KIND) await expectAgreement(`${field}=`);
      for (const [field, read] of fields) {
        if (field.startsWith('metadata.')) continue;
        for (const value of new Set(items.map(read))) {
          await expectAgreement(`${field}=${escapeFieldValue(value)}`);
        }
      }
    },
  );

  test('hand-picked and random selectors are read as the server reads them', async () => {
    const { expectAgreement } = await prepare(POD_SAMPLES.served);
    const picked = [
      '',
      ',',
      '=',
      '!=',
      '==',
      '===',
      '=a',
      'status.phase',
      'status.phase in (Running)',
      'status.phase = Running',
      'status.phase= Running',
      ',status.phase==Running,,',
      ...['a=b', '\\', '\\a', '\\,', '\\=', '\\\\', '\\\\,', '!', '=', '=='].map(
        (value) => `metadata.name!=${value}`,
      ),
      'metadata.namespace=default,metadata.name=running',
    ];
    const term = fc.tuple(
      fc.constantFrom('status.phase', 'spec.nodeName', 'metadata.name'),
      fc.constantFrom('=', '==', '!='),
      fc.oneof(fc.constantFrom('', 'Running', 'Failed', 'worker'), soup(...'a\\,=! ')),
    );
    const random = [
      ...fc.sample(joined(term.map((parts) => parts.join(''))), 200),
      ...fc.sample(soup(...'\\,,==! ', 'status.phase', 'status.phase=', 'Running'), 200),
    ];
    for (const selector of [...picked, ...random]) await expectAgreement(selector);
  });
});
