import fc from 'fast-check';
import { expect, test } from 'vitest';
import { LineSplitter } from './json-lines';

const bytesOf = (text) => new TextEncoder().encode(text);

test('wherever chunks end, each complete line comes out once, and an unfinished one never', () => {
  const values = fc.array(fc.string({ unit: 'grapheme' }));
  fc.assert(
    fc.property(values, fc.integer({ min: 1, max: 40 }), (strings, size) => {
      const bytes = bytesOf(`${strings.map((one) => `${JSON.stringify(one)}\n\n`).join('')}"cut`);
      const splitter = new LineSplitter();
      const lines = [];
      for (let at = 0; at < bytes.length; at += size) {
        lines.push(...splitter.pushText(bytes.subarray(at, at + size)));
      }
      expect(lines.map((line) => JSON.parse(line))).toEqual(strings);
    }),
  );
});

test('a line that is too long to hold is reported, and the next is intact', () => {
  const splitter = new LineSplitter(4);
  expect(splitter.push(bytesOf('123'))).toEqual([]);
  expect(splitter.push(bytesOf('45\n6\n'))).toEqual([null, bytesOf('6')]);
});
