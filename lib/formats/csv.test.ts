import { expect, test } from 'vitest';
import { csvLine } from './csv';

test.each([
  ['=1+1', "'=1+1"],
  ['+cmd', "'+cmd"],
  ['-2', "'-2"],
  ['@SUM(A1)', "'@SUM(A1)"],
  [' =1', `"' =1"`],
  ['\uff1d1', "'\uff1d1"],
  ['"=1', `"'""=1"`],
  ['a;=1', `"a;'=1"`],
  ['a\n=1', `"a\n'=1"`],
  ['a\n\n=1', `"a\n\n'=1"`],
  ['\t\t=1', `"\t\t'=1"`],
  ['say "hi", twice', '"say ""hi"", twice"'],
  ['cart-5d9', 'cart-5d9'],
  [-2, '-2'],
  [null, ''],
])('%j is written so that a spreadsheet does not run it', (cell, written) => {
  expect(csvLine([cell, 'next'])).toBe(`${written},next\r\n`);
});
