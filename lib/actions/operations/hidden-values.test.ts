import { expect, test } from 'vitest';
import { HIDDEN_MANIFEST } from '@/lib/kube/secret';
import { withHiddenValues } from './hidden-values';

const secret = (name, data, more) => ({ kind: 'Secret', metadata: { name }, data, ...more });
const work = (...manifests) => ({ kind: 'Work', spec: { manifests } });
const settings = (level) => ({ kind: 'ConfigMap', metadata: { name: 'a' }, data: { level } });

const ALONE = { shown: secret('a', { x: '', y: '' }), real: secret('a', { x: 'X', y: 'Y' }) };

test.each([
  ['renamed', { z: '', y: '' }, undefined, { z: 'X', y: 'Y' }],
  ['renamed into stringData', { y: '' }, { z: '' }, { z: 'X', y: 'Y' }],
  ['blank under stringData', { x: '', y: '' }, { x: '' }, { x: 'X', y: 'Y' }],
  ['left without its quotes', { x: null, y: '' }, undefined, { x: 'X', y: 'Y' }],
  ['beside a new, empty key', { x: '', y: '', z: '' }, undefined, { x: 'X', y: 'Y', z: '' }],
  ['emptied in so many words', { x: '(empty)', y: '' }, undefined, { x: '', y: 'Y' }],
  ['removed', { y: '' }, undefined, { y: 'Y' }],
])('a hidden value that is %s', (_, data, stringData, stored) => {
  const restored = withHiddenValues(secret('a', data, stringData && { stringData }), ALONE);
  expect(restored.data).toEqual(stored);
  expect(restored.stringData ?? {}).toEqual({});
});

test('two keys that are renamed at once are refused, since their values could be swapped', () => {
  expect(() => withHiddenValues(secret('a', { p: '', q: '' }), ALONE)).toThrow('one at a time');
});

const EMBEDDED = {
  shown: work(secret('a', { x: '' }), secret('b', { x: '' }), settings('info')),
  real: work(secret('a', { x: 'A' }), secret('b', { x: 'B' }), settings('info')),
};

test('hidden values follow the items of a list as those are edited, moved and renamed', () => {
  const edited = work(settings(''), secret('b', { z: '' }), secret('c', { x: '' }));
  expect(withHiddenValues(edited, EMBEDDED)).toEqual(
    work(settings(''), secret('b', { z: 'B' }), secret('c', { x: 'A' })),
  );
});

test('a copy of an item whose values are hidden is refused', () => {
  const edited = work(...EMBEDDED.shown.spec.manifests, secret('copy', { x: '' }));
  expect(() => withHiddenValues(edited, EMBEDDED)).toThrow('spec.manifests[3].data.x has no value');
});

test('what was left out of the editor whole is put back', () => {
  const real = secret('a', {}, { stringData: { x: 'X' } });
  const edited = secret('a', {}, { stringData: { y: 'new' } });
  expect(withHiddenValues(edited, { shown: secret('a', {}), real }).stringData).toEqual({
    x: 'X',
    y: 'new',
  });
});

test("a hidden text is never written as its placeholder, or in another's place", () => {
  const files = (entries) => ({ files: entries });
  const source = { shown: files({ a: HIDDEN_MANIFEST }), real: files({ a: 'A' }) };
  expect(withHiddenValues(files({ b: HIDDEN_MANIFEST }), source)).toEqual(files({ b: 'A' }));
  const copied = files({ a: HIDDEN_MANIFEST, b: HIDDEN_MANIFEST });
  expect(() => withHiddenValues(copied, source)).toThrow('files.b stands for a hidden text');
  const twins = { shown: files([HIDDEN_MANIFEST, HIDDEN_MANIFEST]), real: files(['A', 'B']) };
  expect(() => withHiddenValues(files([HIDDEN_MANIFEST]), twins)).toThrow('look alike');
});
