import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { crashOf, PARSERS, stretched } from '@/e2e/support/parsers';

const NASTY = [
  ...'"\'\\{}[]()<>*,:;=!?@&|#%./- \t\n\r\0',
  '\ud83d\ude00',
  '\ufeff',
  '%zz',
  '\\u',
  '__proto__',
  'constructor',
  'null',
  '1e999',
  '9'.repeat(40),
].map((text) => Buffer.from(text));

const anyEdit = fc.record({
  at: fc.nat(),
  removed: fc.oneof(fc.nat(3), fc.nat(200)),
  inserted: fc.oneof(fc.constantFrom(...NASTY), fc.uint8Array({ maxLength: 4 })),
  times: fc.constantFrom(1, 1, 1, 2, 12),
});

function damaged(sample, edits) {
  return edits.reduce((bytes, { at, removed, inserted, times }) => {
    const place = at % (bytes.length + 1);
    return Buffer.concat([
      bytes.subarray(0, place),
      ...Array(times).fill(inserted),
      bytes.subarray(place + removed),
    ]);
  }, Buffer.from(sample));
}

describe.each(Object.entries(PARSERS))('%s', (_, parser) => {
  const anySample = fc.constantFrom(...parser.samples);

  test('damaged input gets an answer or a clear error', async () => {
    const anyEdits = fc.array(anyEdit, { maxLength: 4 });
    await fc.assert(
      fc.asyncProperty(anySample, anyEdits, async (sample, edits) => {
        const input = damaged(sample, edits);
        expect(await crashOf(parser, input), JSON.stringify(`${input}`)).toBeUndefined();
      }),
      { numRuns: Number(process.env.FUZZ_RUNS ?? 400) },
    );
  });

  test('so does input that is long or deep', async () => {
    const size = Math.min(parser.limit ?? Infinity, 30_000);
    await fc.assert(
      fc.asyncProperty(
        anySample,
        fc.nat(),
        fc.integer({ min: 1, max: 6 }),
        async (text, at, width) => {
          const sample = Buffer.from(text);
          expect(
            await crashOf(parser, stretched(sample, at % sample.length, width, size)),
          ).toBeUndefined();
        },
      ),
      { numRuns: Number(process.env.FUZZ_RUNS ?? 400) / 20 },
    );
  });
});

test("the engine's own errors count as crashes", async () => {
  expect(await crashOf({ parse: (input) => JSON.parse(input) }, Buffer.from('{'))).toBeInstanceOf(
    SyntaxError,
  );
});
