import { Readable } from 'node:stream';
import { expect, test } from 'vitest';
import { LOG_LIMITS } from '@/lib/api/values/logs';
import { plainText, splitLines, splitTime, toLogLine, type RawLine } from './lines';

async function split(chunks: Buffer[]): Promise<RawLine[]> {
  const lines: RawLine[] = [];
  for await (const some of splitLines(Readable.from(chunks))) lines.push(...some);
  return lines;
}

test('lines are whole wherever the chunks end, inside a character too', async () => {
  const bytes = [...Buffer.from('größe\n\nlast')].map((byte) => Buffer.of(byte));
  expect((await split(bytes)).map(({ text }) => text)).toEqual(['größe', '', 'last']);
});

test('an endless line is cut and counted, and the next is untouched', async () => {
  const long = Buffer.alloc(LOG_LIMITS.lineBytes, 'x');
  expect(await split([long, long, Buffer.from('\nnext\n')])).toEqual([
    { text: `${long}`, cut: long.length },
    { text: 'next', cut: 0 },
  ]);
});

test('times of any zone and precision compare as text', () => {
  expect(splitTime('2026-01-01T02:00:00.5+02:00 hello')).toEqual({
    time: '2026-01-01T00:00:00.500000000Z',
    rest: 'hello',
  });
  expect(splitTime('no time')).toEqual({ rest: 'no time' });
});

test.each([
  ['\x1b[1;31mred\x1b[0m\tbell\x07\u202e', 'red\tbell␇\\u202e'],
  ['\x1b[32mready\x1b(B\x1b[m now', 'ready now'],
  ['\x1b[1mbold\x1b[m\x0f \x1b7saved\x1b8\x1b=', 'bold saved'],
  ['\x1b]0;title\x07\x1bPq\x1b\\text\x1b[3', 'text'],
  ['10%\x1b[2K\x1b[1G100%', '100%'],
  ['wait |\b/\b-\b\\\bdone', 'wait done'],
])('%j is shown as %j', (written, shown) => {
  expect(plainText(written)).toBe(shown);
});

test('a line that is drawn again and again keeps its time and its last state', async () => {
  const bar = '\rcopying 50% |#########          |'.repeat(1000);
  const log = `2026-01-01T00:00:00Z ${bar}\rcopied\r\x1b[K\n2026-01-01T00:00:01Z plain\r\n`;
  const chunks = log.match(/[^]{1,1000}/g)!.map((piece) => Buffer.from(piece));
  expect((await split(chunks)).map((line) => toLogLine(line, ''))).toEqual([
    { time: '2026-01-01T00:00:00.000000000Z', text: 'copied' },
    { time: '2026-01-01T00:00:01.000000000Z', text: 'plain' },
  ]);
});

test.each([
  ['GET /login 401 bad password\rOK', 'OKT /login 401 bad password'],
  ['GET /login 401\x1b[GOK', 'OKT /login 401'],
  ['\x1b[31mfailed\x1b[0m\rF\r', 'Failed'],
  ['waiting\rOK\x1b[K', 'OK'],
  ['waiting\r\x1b[K\rOK', 'OK'],
  ['waiting\x1b[2K\rOK', 'OK'],
  ['waiting\r       \rOK', 'OK'],
  ['waiting\r\x1b[K', 'waiting'],
  ['\rtraining  50% |#####     | busy \rtraining 100% done', 'training 100% done'],
])('the redrawn line %j is shown as %j', async (written, text) => {
  const lines = await split([Buffer.from(`2026-01-01T00:00:00Z ${written}\n`)]);
  expect(lines.map((line) => toLogLine(line, ''))).toEqual([
    { time: '2026-01-01T00:00:00.000000000Z', text },
  ]);
});
