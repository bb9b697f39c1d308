import assert from 'node:assert/strict';
import { milliseconds, type Note } from '@/bench/report';
import { timed } from '@/bench/statistics';
import { crashOf, PARSERS, stretched, type Parser } from '@/e2e/support/parsers';
import { EXCESSES, TIGHT_HEAP } from '@/e2e/support/product/excesses';
import { startProduct } from '@/e2e/support/product/product';

const WIDTHS = [1, 2, 3, 6];
const SCREENED_BYTES = 2000;
const LARGEST_BYTES = 100_000;
const SUSPECTS = 6;

/** Times below this are mostly timer noise. */
const FLOOR_MS = 0.05;

/** The lowest CPU time of several tries. Other programs disturb CPU time less than wall time. */
async function costOf(parser: Parser, input: Buffer, tries: number): Promise<number> {
  let least = Infinity;
  for (let done = 0; done < tries && (done === 0 || least < 200); done++) {
    const start = performance.now();
    const used = process.cpuUsage();
    assert.equal(await crashOf(parser, input), undefined);
    const { user, system } = process.cpuUsage(used);
    least = Math.min(least, performance.now() - start, (user + system) / 1000 || Infinity);
  }
  return least;
}

/**
 * Looks for superlinear parsers. It builds inputs by repeating each short piece of each sample,
 * takes the slowest, and reports each parser's worst growth for ten times the input.
 */
export async function measureParsers(note: Note, parsers = PARSERS): Promise<void> {
  for (const [name, parser] of Object.entries(parsers)) {
    const size = Math.min(parser.limit ?? Infinity, LARGEST_BYTES);
    const shapes = [];
    for (const sample of parser.samples.map((one) => Buffer.from(one))) {
      for (let at = 0; at < sample.length; at++) {
        for (const width of WIDTHS) {
          const inputOf = (bytes: number): Buffer => stretched(sample, at, width, bytes);
          const piece = JSON.stringify(`${sample.subarray(at, at + width)}`);
          shapes.push({ inputOf, piece, cost: await costOf(parser, inputOf(SCREENED_BYTES), 2) });
        }
      }
    }
    let worst = { growth: 0, cost: 0, piece: '' };
    for (const { inputOf, piece } of shapes.sort((a, b) => b.cost - a.cost).slice(0, SUSPECTS)) {
      const small = await costOf(parser, inputOf(Math.floor(size / 10)), 5);
      const cost = await costOf(parser, inputOf(size), 3);
      const growth = cost / Math.max(small, FLOOR_MS);
      if (growth > worst.growth) worst = { growth, cost, piece };
    }
    const at = `${milliseconds(worst.cost)} for ${Math.round(size / 1000)} kB of ${worst.piece}`;
    note(name, `${worst.growth.toFixed(0)} ×, ${at}`);
  }
}

/**
 * Measures how long the built command, with a small heap, takes to refuse input far beyond each
 * limit.
 */
export async function measureRefusals(note: Note): Promise<void> {
  const product = await startProduct({ args: ['--demo'], nodeArgs: [TIGHT_HEAP] });
  try {
    await product.get('/api/rows', { kind: 'pods', wait: 60 });
    for (const [name, { send, status }] of Object.entries(EXCESSES)) {
      const [answer, time] = await timed(() => send(product));
      assert.equal(answer.status, status);
      note(name, milliseconds(time));
    }
  } finally {
    await product.stop();
  }
}
