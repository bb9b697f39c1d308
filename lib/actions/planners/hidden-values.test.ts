import { expect, test } from 'vitest';
import { HIDDEN_MANIFEST } from '@/lib/kube/secrets/secret-manifest';
import { refuseUnfitRenames, withHiddenValues } from './hidden-values';

const secret = (name, data, more) => ({ kind: 'Secret', metadata: { name }, data, ...more });
const work = (...manifests) => ({ kind: 'Work', spec: { manifests } });
const settings = (level) => ({ kind: 'ConfigMap', metadata: { name: 'a' }, data: { level } });

const ALONE = { shown: secret('a', { x: '', y: '' }), real: secret('a', { x: 'X', y: 'Y' }) };

test.each([
  ['renamed', { z: '', y: '' }, undefined, { z: 'X', y: 'Y' }],
  ['renamed into stringData', { y: '' }, { z: '' }, { z: 'X', y: 'Y' }],
  ['blank under stringData', { x: '', y: '' }, { x: '' }, { x: 'X', y: 'Y' }],
  ['left without its quotes', { x: null, y: '' }, undefined, { x: 'X', y: 'Y' }],
  ['beside a new, empty key', { x: '', y: '', z: '(empty)' }, undefined, { x: 'X', y: 'Y', z: '' }],
  ['emptied in so many words', { x: '(empty)', y: '' }, undefined, { x: '', y: 'Y' }],
  ['removed', { y: '' }, undefined, { y: 'Y' }],
])('a hidden value that is %s', (_, data, stringData, stored) => {
  const restored = withHiddenValues(secret('a', data, stringData && { stringData }), ALONE).value;
  expect(restored.data).toEqual(stored);
  expect(restored.stringData ?? {}).toEqual({});
});

test('two keys that are renamed at once are refused, since their values could be swapped', () => {
  expect(() => withHiddenValues(secret('a', { p: '', q: '' }), ALONE)).toThrow('one at a time');
});

test.each([
  ['beside the others', { x: '', y: '', z: '' }, undefined],
  ['beside a key that gets a new value', { z: '', x: 'bmV3', y: '' }, undefined],
  ['under stringData', { x: '', y: '' }, { z: '' }],
])('a new blank key %s is refused', (_, data, stringData) => {
  const edited = secret('a', data, stringData && { stringData });
  expect(() => withHiddenValues(edited, ALONE)).toThrow('data.z has no value. Write one');
});

test('a new blank key is refused in a Secret without keys, and is empty in a ConfigMap', () => {
  const bare = { kind: 'Secret', metadata: { name: 'a' } };
  expect(() => withHiddenValues(secret('a', { z: '' }), { shown: bare, real: bare })).toThrow(
    'data.z has no value',
  );
  const edited = { ...settings('info'), data: { level: 'info', z: '' } };
  const source = { shown: settings('info'), real: settings('info') };
  expect(withHiddenValues(edited, source).value).toEqual(edited);
});

test('a blank key is refused if it could take a removed value or an overwritten one', () => {
  expect(() => withHiddenValues(secret('a', { z: '', x: 'bmV3' }), ALONE)).toThrow('not clear');
});

test('a rename names the key that its value comes from', () => {
  expect(withHiddenValues(secret('a', { z: '', x: '' }), ALONE).renames).toEqual([
    { from: 'data.y', to: 'data.z' },
  ]);
});

test.each([
  [{ y: '' }, 'data.z has no value'],
  [{ x: '', z: '' }, 'it has data.z already'],
])('a rename through stringData is refused for a Secret with %j', (data, cause) => {
  const draft = secret('a', {}, { stringData: { z: '' } });
  expect(() => refuseUnfitRenames(secret('a', { x: '' }), draft, secret('a', data))).toThrow(cause);
});

const EMBEDDED = {
  shown: work(secret('a', { x: '' }), secret('b', { x: '' }), settings('info')),
  real: work(secret('a', { x: 'A' }), secret('b', { x: 'B' }), settings('info')),
};

test('hidden values follow the items of a list as those are edited, moved and renamed', () => {
  const edited = work(settings(''), secret('b', { z: '' }), secret('c', { x: '' }));
  expect(withHiddenValues(edited, EMBEDDED).value).toEqual(
    work(settings(''), secret('b', { z: 'B' }), secret('c', { x: 'A' })),
  );
});

test('a copy of an item whose values are hidden is refused', () => {
  const edited = work(...EMBEDDED.shown.spec.manifests, secret('copy', { x: '' }));
  expect(() => withHiddenValues(edited, EMBEDDED)).toThrow('spec.manifests[3].data.x has no value');
});

test('a field that the editor omitted entirely is put back', () => {
  const real = secret('a', {}, { stringData: { x: 'X' } });
  const edited = secret('a', {}, { stringData: { y: 'new' } });
  expect(withHiddenValues(edited, { shown: secret('a', {}), real }).value.stringData).toEqual({
    x: 'X',
    y: 'new',
  });
});

test("a hidden text is never written as its placeholder, or in another's place", () => {
  const files = (entries) => ({ files: entries });
  const source = { shown: files({ a: HIDDEN_MANIFEST }), real: files({ a: 'A' }) };
  expect(withHiddenValues(files({ b: HIDDEN_MANIFEST }), source).value).toEqual(files({ b: 'A' }));
  const copied = files({ a: HIDDEN_MANIFEST, b: HIDDEN_MANIFEST });
  expect(() => withHiddenValues(copied, source)).toThrow('files.b stands for a hidden text');
  const twins = { shown: files([HIDDEN_MANIFEST, HIDDEN_MANIFEST]), real: files(['A', 'B']) };
  expect(() => withHiddenValues(files([HIDDEN_MANIFEST]), twins)).toThrow('look alike');
});
