import fc from 'fast-check';
import { expect, test } from 'vitest';
import { applyMergePatch, mergePatchOf } from './merge-patch';
import { mergeThreeWay } from './three-way';

const pod = (...containers) => ({ spec: { containers } });

test('changes to different containers both survive, even after one is put in front', () => {
  const app = { name: 'app', image: 'a:1' };
  const live = pod({ name: 'proxy' }, { ...app, tty: true });
  expect(mergeThreeWay(pod(app), pod({ ...app, image: 'a:2' }), live)).toEqual({
    value: pod({ name: 'proxy' }, { name: 'app', image: 'a:2', tty: true }),
    conflicts: [],
    missing: [],
  });
});

test.each([
  [{ a: 1 }, { a: 2 }, { a: 3 }, ['a']],
  [{ a: 1 }, { a: 2 }, { a: 2 }, []],
  [{ a: 1 }, {}, { a: 3 }, ['a']],
  [{ a: 1 }, {}, { a: { b: 2 } }, ['a']],
  [{ data: { a: 1 } }, {}, { data: { a: 2, b: 2 } }, ['data.a']],
  [pod({ name: 'a' }), pod(), pod({ name: 'a', tty: true }), ['spec.containers[name=a]']],
  [{}, { labels: { a: '1' } }, { labels: { b: '2' } }, []],
  [{ args: ['a', 'b'] }, { args: ['a', 'c'] }, { args: ['z', 'a', 'b'] }, ['args']],
])('from %j, the draft %j and the live %j conflict in %j', (base, draft, live, conflicts) => {
  expect(mergeThreeWay(base, draft, live).conflicts.map(({ path }) => path)).toEqual(conflicts);
});

test.each([
  ['changes', { name: 'web', image: 'web:2' }],
  ['renames', { name: 'site', image: 'web:1' }],
])('a draft that %s a container is not applied to an object without it', (_, changed) => {
  const base = pod({ name: 'web', image: 'web:1' });
  expect(mergeThreeWay(base, pod(changed), pod({ name: 'api' })).missing).toEqual([
    'spec.containers[name=web]',
  ]);
});

const named = (names) => ({ env: [...names].map((name) => ({ name })) });

test.each([
  [{ labels: { a: 1 } }, { labels: { a: 1, b: 2 } }, {}, { labels: { b: 2 } }],
  [{ labels: { a: 1 } }, {}, { labels: { a: 1, b: 2 } }, { labels: { b: 2 } }],
  [{ data: { a: 1 } }, { text: 2 }, { data: { a: 1, b: 2 } }, { data: { b: 2 }, text: 2 }],
  [{ data: { a: 1 } }, { data: null }, { data: { a: 1, b: 2 } }, { data: { b: 2 } }],
  [{ data: { a: 1, b: 2 } }, {}, { data: { a: 1 } }, {}],
  [named('a'), {}, named('ab'), named('b')],
  [named('a'), { env: null }, named('ab'), named('b')],
  [named('ab'), {}, named('a'), {}],
  [named('a'), named('ab'), {}, named('b')],
  [named('a'), named('ab'), named('za'), named('zab')],
  [named('ac'), named('abc'), named('zac'), named('zabc')],
  [named('ab'), named('ba'), named('abz'), named('baz')],
])('the change from %j to %j, and no more of it, makes %j into %j', (base, draft, live, value) => {
  expect(mergeThreeWay(base, draft, live)).toEqual({ value, conflicts: [], missing: [] });
});

test('a merge patch leads from any map to any other', () => {
  const { map } = fc.letrec((tie) => ({
    map: fc.dictionary(fc.constantFrom('a', 'b', 'constructor'), tie('value'), { maxKeys: 3 }),
    value: fc.oneof({ maxDepth: 3 }, fc.nat(2), fc.bigInt(), fc.array(fc.nat(1)), tie('map')),
  }));
  fc.assert(
    fc.property(map, map, (before, after) => {
      expect(applyMergePatch(before, mergePatchOf(before, after))).toEqual(after);
    }),
  );
});

test.each(['constructor', 'prototype', '__proto__'])(
  'a merge patch can set the key %s of a ConfigMap',
  (key) => {
    const after = `{"data":{"${key}":"a","next":"b"}}`;
    const patch = mergePatchOf({ data: {} }, JSON.parse(after));
    expect(JSON.stringify(applyMergePatch({ data: {} }, patch))).toBe(after);
  },
);
