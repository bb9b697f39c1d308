import { expect, test } from 'vitest';
import { accept, slotAt, valueText } from './suggestions';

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
])('%s completed with %s becomes %s', (marked, value, expected) => {
  expect(complete(marked, value)).toBe(expected);
});
