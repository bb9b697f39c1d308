import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { SAMPLE_SETS } from '@/e2e/queries/samples';
import { HEALTH_STATUSES } from '@/lib/api/window';
import { resourcePath } from '@/lib/kube/reference';
import { customSchemaOf, rulesFor } from './index';

const core = (resource) => rulesFor({ group: '', resource, version: 'v1' });
const WIDGETS = { group: 'example.com', resource: 'widgets', version: 'v1' };

function cellsOf(rules, object) {
  return Object.fromEntries(rules.columns.map(({ id, read }) => [id, read(object)]));
}

/** The value with the part at the end of a walk through its keys replaced. */
function damage(value, [step, ...walk], replacement) {
  if (step === undefined || !value || typeof value !== 'object') return replacement;
  const keys = Object.keys(value);
  const key = keys[step % keys.length];
  const copy = Array.isArray(value) ? [...value] : { ...value };
  return Object.assign(copy, { [key]: damage(value[key], walk, replacement) });
}

test.each(SAMPLE_SETS.map((set) => [resourcePath(set.served), set]))(
  'the rules of %s keep their types however an object is damaged',
  (_, { served, samples }) => {
    const rules = rulesFor(served);
    const objects = [{}, ...Object.values(samples)].map((rest) => ({ metadata: {}, ...rest }));
    const damaged = fc
      .tuple(fc.constantFrom(...objects), fc.array(fc.nat(), { minLength: 1 }), fc.jsonValue())
      .map(([object, walk, replacement]) => damage(object, walk, replacement));
    const isText = (value) => typeof value === 'string';
    fc.assert(
      fc.property(damaged, (object) => {
        for (const { type, read } of rules.columns) {
          const cell = read(object);
          if (type === 'number') expect(cell === null || Number.isFinite(cell)).toBe(true);
          else expect(isText(cell) || (type === 'time' && cell === null)).toBe(true);
        }
        const health = rules.health(object);
        expect(!health || HEALTH_STATUSES.includes(health.status)).toBe(true);
        const fields = Object.values(rules.fields).map((read) => read(object));
        expect([...fields, ...rules.images(object), health?.message ?? ''].every(isText)).toBe(
          true,
        );
      }),
    );
  },
);

test('a kind without rules has an age, even if it shares a name with a built-in kind', () => {
  const rules = rulesFor({ ...WIDGETS, resource: 'services' });
  const creationTimestamp = '2025-01-02T03:04:05Z';
  expect(cellsOf(rules, { metadata: { creationTimestamp } })).toEqual({ age: creationTimestamp });
});

test('an inherited property is not a selectable field', () => {
  expect(core('pods').fields.constructor).toBeUndefined();
});

test.each([
  [{ type: 'Opaque', data: { a: '', b: '' } }, 'Opaque', 2],
  [{ type: 'Opaque', keyCount: 3 }, 'Opaque', 3],
  [{ type: 'Opaque' }, 'Opaque', 0],
  [{}, '', null],
])('a Secret that comes as %j shows what is known of it', (secret, type, data) => {
  expect(cellsOf(core('secrets'), { metadata: {}, ...secret })).toMatchObject({ type, data });
});

test('images are those of every container, once each, wherever the template sits', () => {
  const spec = {
    containers: [{ image: 'a' }, { image: 'a' }],
    initContainers: [{ image: 'b' }],
    ephemeralContainers: [{ image: 'c' }],
  };
  const templated = { spec: { template: { spec } } };
  const cronJobs = rulesFor({ group: 'batch', resource: 'cronjobs', version: 'v1' });
  expect(core('pods').images({ spec })).toEqual(['a', 'b', 'c']);
  expect(cronJobs.images({ spec: { jobTemplate: templated } })).toEqual(['a', 'b', 'c']);
  expect(rulesFor(WIDGETS).images(templated)).toEqual(['a', 'b', 'c']);
});

test('a running job gives its start as its duration', () => {
  const jobs = rulesFor({ group: 'batch', resource: 'jobs', version: 'v1' });
  const startTime = '2025-01-02T03:04:05Z';
  expect(cellsOf(jobs, { status: { startTime } }).duration).toBe(startTime);
});

describe('a CRD', () => {
  const column = (name, jsonPath) => ({ name, type: 'string', jsonPath });
  const columns = [column('Size', '.spec['), column('Size', '.spec.size'), column('Health', '.a')];
  const crd = {
    spec: { versions: [{ name: 'v1', additionalPrinterColumns: columns }, { name: 'v2' }] },
  };

  test('with a bad path loses that column only, and clashing headings get distinct ids', () => {
    const rules = rulesFor(WIDGETS, customSchemaOf(crd, 'v1'));
    expect(cellsOf(rules, { spec: { size: 3 }, a: 'ok' })).toEqual({
      size: '',
      'size-2': '3',
      'health-2': 'ok',
    });
  });

  test.each([
    [crd, 'v2'],
    [crd, 'v3'],
    [{ spec: { versions: 'v1' } }, 'v1'],
  ])('without printer columns for the version gives an age (%#)', (definition, version) => {
    const rules = rulesFor(WIDGETS, customSchemaOf(definition, version));
    expect(rules.columns.map(({ id }) => id)).toEqual(['age']);
  });
});
