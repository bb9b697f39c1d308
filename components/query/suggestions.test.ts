import { expect, test } from 'vitest';
import { accept, isTypingKey, keySuggestions, slotAt, valueText } from './suggestions';

/** Completes at the `|`, and marks the caret's new place in the same way. */
function complete(marked: string, value: string): string {
  const query = marked.replace('|', '');
  const slot = slotAt(query, marked.indexOf('|'));
  const { text, caret } = accept(query, slot, slot.key ? valueText(slot.key, value) : value);
  return `${text.slice(0, caret)}|${text.slice(caret)}`;
}

test.each([
  ['cart -n|', 'ns:', 'cart -ns:|'],
  ['ns:shop,p|', 'pay', 'ns:shop,pay |'],
  ['ns:s|op cart', 'shop', 'ns:shop| cart'],
  ['cluster:"my c|', 'my cluster', 'cluster:"my cluster" |'],
  ['cluster:arn:a|', 'arn:aws:eks/prod', 'cluster:arn:aws:eks/prod |'],
  ['label:a|', 'app', 'label:app=|'],
  ['label:app=|', 'app=web', 'label:app=web |'],
  ['node-label:a|', 'arch', 'node-label:arch=|'],
  ['.spec.nodeName:w|', 'w 1', '.spec.nodeName:"w 1" |'],
  ['-.spec.no|Name:a cart', '.spec.nodeName', '-.spec.nodeName|:a cart'],
  ['.a[?(@.b == "c: d")].e:f|', 'fg', '.a[?(@.b == "c: d")].e:fg |'],
  ['.a[?(@.b == "c: d")].|', '.x:', '.x:|'],
])('%s completed with %s becomes %s', (marked, value, expected) => {
  expect(complete(marked, value)).toBe(expected);
});

test.each([
  ['.spec.cont|', true],
  ['cart -.spec.cont|', true],
  ['has:.spec.cont|', true],
  ['.spec.cont|[*].image:a', true],
  ['.a[?(@.b == "c: |', true],
  ['uses:Conf|', true],
  ['has:.spec.containers |', false],
  ['.spec.nodeName:w|', false],
  ['.spec.replicas>1|', false],
  ['uses:cm/a|', false],
  ['example.com|', false],
])('that %s has a half-typed key is %s', (marked, expected) => {
  expect(isTypingKey(marked.replace('|', ''), marked.indexOf('|'))).toBe(expected);
});

test('a key is suggested only for the kinds that have it', () => {
  const keysOf = (id: string, namespaced: boolean) =>
    keySuggestions('', { id, namespaced }, []).map(({ text }) => text);
  const added = ['uses:', 'node-label:', 'ns-label:', 'zone:', 'memory-percent>'];
  const among = (keys: string[]) => added.filter((key) => keys.includes(key));
  expect(among(keysOf('pods', true))).toEqual(added);
  expect(among(keysOf('nodes', false))).toEqual(['zone:', 'memory-percent>']);
  expect(among(keysOf('deployments.apps', true))).toEqual(['uses:', 'ns-label:']);
});
