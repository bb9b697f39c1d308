import fc from 'fast-check';
import { expect, test } from 'vitest';
import { JsonSplitter } from './json-splitter';
import { readWatchEvents } from './watch-events';

const text = fc.string({ unit: fc.constantFrom(...'a"\\{}[]\n😀é', '"items":') });
const object = fc.dictionary(
  text,
  fc.oneof(text, fc.array(fc.dictionary(text, text)), fc.integer()),
);
const sizes = fc.infiniteStream(fc.integer({ min: 1, max: 40 }));

function* chunksOf(whole, lengths) {
  const bytes = Buffer.from(whole);
  for (let at = 0; at < bytes.length;) yield bytes.subarray(at, (at += lengths.next().value));
}

test('items keep their exact bytes wherever the chunks are cut', () => {
  fc.assert(
    fc.property(fc.array(object), object, sizes, (items, other, lengths) => {
      const metadata = { items: [other], continue: 'é' };
      const splitter = new JsonSplitter(/"items"\s*:\s*$/, 1);
      const whole = JSON.stringify({ columns: [other], items, metadata });
      const found = [...chunksOf(whole, lengths)].flatMap((chunk) => splitter.push(chunk));
      expect(found.map(({ bytes }) => `${bytes}`)).toEqual(
        items.map((item) => JSON.stringify(item)),
      );
      expect(splitter.finish()).toEqual({ columns: [other], items: items.map(() => 0), metadata });
    }),
  );
});

test('a list that stops short is an error, not a shorter list', () => {
  const splitter = new JsonSplitter(/"items"\s*:\s*$/, 1);
  splitter.push(Buffer.from('{ "items": [ {"a":1}, {"a"'));
  expect(() => splitter.finish()).toThrow('cut off');
});

test('watch events are framed across chunks, and a last line that was cut off is dropped', async () => {
  await fc.assert(
    fc.asyncProperty(fc.array(object), sizes, async (objects, lengths) => {
      const lines = objects.map((one) => `${JSON.stringify({ object: one, type: 'ADDED' })}\r\n`);
      const seen = [];
      for await (const events of readWatchEvents(
        chunksOf(`${lines.join('')}{"type":"DEL`, lengths),
      )) {
        seen.push(...events.map(({ type, bytes }) => `${type} ${bytes}`));
      }
      expect(seen).toEqual(objects.map((one) => `ADDED ${JSON.stringify(one)}`));
    }),
  );
});
