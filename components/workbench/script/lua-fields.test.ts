import { expect, test } from 'vitest';
import { type Call, fieldsAt, isKube } from './lua-fields';

const object = {
  metadata: { labels: { 'app.kubernetes.io/name': { odd: 1 } } },
  status: { gone: null, conditions: [{ type: 'Ready' }, { type: 'Synced', reason: 'Late' }] },
};
const health: Call = { purpose: 'InterpretHealth', values: [object] };
const names = (path: string, before: string, call = health) => [
  ...fieldsAt(path, before, call).keys(),
];

test('the object is known by whatever name the function gives it', () => {
  expect(names('it.status', 'function InterpretHealth( it )')).toEqual(['conditions']);
  expect(names('other', 'function InterpretHealth(it)')).toEqual([]);
  expect(names('obj', '', { ...health, purpose: 'ArgoHealth' })).toEqual(['metadata', 'status']);
});

test('each parameter has its own value', () => {
  const retain: Call = { purpose: 'Retain', values: [object, { spec: {} }] };
  expect(names('seen', 'Retain = function(wanted, seen)', retain)).toEqual(['spec']);
});

test('locals, loop variables and indexes lead to the fields of every item', () => {
  const before = `function InterpretHealth(o)
    local status = o.status or {}
    for _, condition in ipairs(status.conditions or {}) do`;
  expect(names('condition', before)).toEqual(['type', 'reason']);
  expect(names('status.conditions[i]', before)).toEqual(['type', 'reason']);
  expect(names('o.metadata.labels["app.kubernetes.io/name"]', before)).toEqual(['odd']);
});

test('the kube library is known under the name that requires it', () => {
  expect(isKube('k', 'local k = require "kube"')).toBe(true);
  expect(isKube('k', 'local k = 1')).toBe(false);
});
