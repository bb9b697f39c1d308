import { PassThrough } from 'node:stream';
import { expect, onTestFinished, test, vi } from 'vitest';
import type { LogCursor } from '@/lib/api/features/logs';
import { systemClock } from '@/lib/async/clock';
import { ContainerTail } from './container-tail';
import type { ContainerFacts } from './containers';

const RUNNING: ContainerFacts = {
  name: 'app',
  run: 0,
  phase: 'running',
  hasPrevious: false,
  reason: '',
  isReady: true,
  isIdleInit: false,
  startedAt: '2026-01-01T00:00:00Z',
};

const timeAt = (second: number): string => `2026-01-01T00:00:0${second}.000000000Z`;

/** Each request is answered with the next text, and one that ends in `…` stays open. */
function follow(answers: string[], cursor?: LogCursor) {
  const lifetime = new AbortController();
  onTestFinished(() => lifetime.abort());
  const seen: string[] = [];
  const tail = new ContainerTail(RUNNING, {
    follow: true,
    previous: false,
    tail: 10,
    clock: systemClock,
    onChange() {},
    cursor,
    signal: lifetime.signal,
    origin: { cluster: 'east', pod: 'cart', uid: '1', container: 'app' },
    put: async ({ lines }) => void seen.push(...lines.map(({ text }) => text)),
    async open(_, signal) {
      const body = new PassThrough({ signal });
      for (const word of (answers.shift() ?? '…').split(' ')) {
        if (word === '…') return body;
        body.write(`${timeAt(Number(word[0]))} ${word}\n`);
      }
      return body.end();
    },
  });
  const sees = (...texts: unknown[]) => vi.waitFor(() => expect(seen).toEqual(texts), 20_000);
  return { tail, sees };
}

test('after a cursor, lines that share its time are told apart by their count', async () => {
  await follow(['1a 2b 2c 2d 3e …'], { run: 0, time: timeAt(2), lines: 2 }).sees('2d', '3e');
});

test('a log that no longer reaches back to the cursor says so', async () => {
  const { sees } = follow(['5a …'], { run: 0, time: timeAt(2), lines: 1 });
  await sees(expect.stringContaining('may be missing'), '5a');
});

test('a run that is served before its status arrives is read once, with no gap claimed', async () => {
  const { tail, sees } = follow(['1old', '3new …', '1old', '3new 4next …']);
  await sees('1old', '3new');
  tail.update({ ...RUNNING, run: 1, hasPrevious: true });
  await sees('1old', '3new', 'The container restarted (restart 1).', '4next');
});

test('just after a crash, the previous log is that of the crash', async () => {
  const seen: string[] = [];
  const tail = new ContainerTail(
    { ...RUNNING, run: 3, phase: 'ended', hasPrevious: true },
    {
      follow: false,
      previous: true,
      tail: 10,
      clock: systemClock,
      onChange() {},
      cursor: undefined,
      signal: new AbortController().signal,
      origin: { cluster: 'east', pod: 'cart', uid: '1', container: 'app' },
      put: async ({ lines }) => void seen.push(...lines.map(({ text }) => text)),
      open: async ({ previous }) =>
        new PassThrough().end(
          previous
            ? 'unable to retrieve container logs for containerd://1'
            : `${timeAt(1)} panic\n`,
        ),
    },
  );
  await expect.poll(() => tail.isDone).toBe(true);
  expect([seen, tail.source.state]).toEqual([['panic'], 'ended']);
});
