import { expect, test } from 'vitest';
import { Engine } from '@/lib/interpreter/lua/engine';
import { scriptOf } from '@/lib/interpreter/script';
import { parseForScript } from './cached-object';

const managedFields = [{ manager: 'é]"', fieldsV1: { 'k:{"a":[1]}': { f: 1 } } }, { manager: 'b' }];

test.each([
  ['its own', { metadata: { managedFields, name: 'w' }, spec: { a: 1 } }],
  ['none', { metadata: { name: 'w' } }],
  ['others before its own', { data: { managedFields }, metadata: { managedFields } }],
  ['only a template’s', { metadata: { name: 'w' }, spec: { metadata: { managedFields } } }],
  ['a key that ends alike', { metadata: { 'a"managedFields': [1], managedFields } }],
])('a script sees the whole of an object whose managedFields are %s', async (_, object) => {
  const source = 'function ReflectStatus(obj) return obj end';
  const script = scriptOf({ name: 'test' }, 'InterpretStatus', source);
  const { results } = (await Engine.load()).run(script, {
    object: parseForScript(Buffer.from(JSON.stringify(object))),
  });
  expect(results.status).toEqual(object);
});
