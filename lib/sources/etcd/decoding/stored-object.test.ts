import fc from 'fast-check';
import { expect, test } from 'vitest';
import { encodeMessage, KUBERNETES_MAGIC } from '@/lib/sources/protobuf';
import { BUILT_IN_KINDS } from './built-in-kinds';
import { defaultsOf } from './schema-defaults';
import { decodeStored } from './stored-object';

const SECRETS = BUILT_IN_KINDS.get('secrets');
const ORDERS = { group: 'a.io', version: 'v2', resource: 'orders', kind: 'Order' };
const VALUE = 'hunter2';

const json = (object) => Buffer.from(JSON.stringify(object));
const order = (spec) =>
  json({ apiVersion: 'a.io/v1', kind: 'Order', metadata: { name: 'a' }, spec });

function protobuf(apiVersion, kind, fields) {
  const envelope = { 1: encodeMessage({ 1: apiVersion, 2: kind }), 2: encodeMessage(fields) };
  return Buffer.concat([KUBERNETES_MAGIC, encodeMessage(envelope)]);
}

const FIELDS = { 1: encodeMessage({ 1: 'login' }), 2: encodeMessage({ 1: 'password', 2: VALUE }) };
const SECRET = protobuf('v1', 'Secret', FIELDS);

test.each([
  ['protobuf', SECRET],
  ['JSON', json({ metadata: { name: 'login' }, data: { password: btoa(VALUE) } })],
])('a Secret in %s keeps its keys and loses its values', (_, value) => {
  const { object, bytes } = decodeStored(value, 7, SECRETS);
  expect(object).toEqual({
    apiVersion: 'v1',
    kind: 'Secret',
    data: { password: '' },
    metadata: { name: 'login', resourceVersion: '7' },
  });
  expect(JSON.parse(bytes)).toEqual(object);
});

test.each([
  ['is encrypted at rest (secretbox)', Buffer.from(`k8s:enc:secretbox:v1:key:${VALUE}`)],
  ['is neither JSON nor protobuf', Buffer.from([0xd9, 0xd9, 0xf7, 0xa0])],
  ['is not a Kubernetes object', json({ password: VALUE })],
  ['is damaged', Buffer.from(`{"password": "${VALUE}`)],
  ['is damaged', SECRET.subarray(0, -3)],
  ['is the protobuf of v9 Secret, which is not known', protobuf('v9', 'Secret', FIELDS)],
  ['is stored as v1 ConfigMap, which cannot be converted', protobuf('v1', 'ConfigMap', FIELDS)],
])('a value that %s is reported as such, without its content', (problem, value) => {
  expect(decodeStored(value, 1, SECRETS)).toEqual({ problem });
});

test('a field of a newer Kubernetes is left out and reported', () => {
  const known = decodeStored(SECRET, 1, SECRETS);
  const newer = decodeStored(protobuf('v1', 'Secret', { ...FIELDS, 99: 'new' }), 1, SECRETS);
  expect(known.lacksFields).toBe(false);
  expect(newer).toEqual({ ...known, lacksFields: true });
});

test('whichever byte is damaged, the outcome is an object or a problem', () => {
  fc.assert(
    fc.property(fc.nat(SECRET.length - 1), fc.nat(255), (at, byte) => {
      const { object, problem } = decodeStored(
        Buffer.from(SECRET).fill(byte, at, at + 1),
        1,
        SECRETS,
      );
      expect(problem ?? object.kind).toMatch(/^(is |Secret$)/);
    }),
  );
});

test("a custom object gets the served version and its stored version's defaults", () => {
  const items = { properties: { count: { default: 1 } } };
  const spec = { properties: { size: { default: 'small' }, lines: { items } } };
  const rules = { defaults: { 'a.io/v1': defaultsOf({ properties: { spec } }) } };
  const { object } = decodeStored(order({ lines: [{}, { count: 0 }] }), 1, ORDERS, rules);
  expect(object.apiVersion).toBe('a.io/v2');
  expect(object.spec).toEqual({ size: 'small', lines: [{ count: 1 }, { count: 0 }] });
});

test('a version that only a webhook can convert is reported', () => {
  expect(decodeStored(order({}), 1, ORDERS, { needsWebhook: true, defaults: {} })).toEqual({
    problem: 'is stored as a.io/v1 Order, which only its webhook can convert',
  });
});
