import { expect, onTestFinished, test, vi } from 'vitest';
import { LogBuffer } from '@/lib/formats/log-buffer';
import { ClosedError, readStream } from './stream-reader';

const time = '2026-01-01T00:00:00.000000000Z';
const CHUNK = {
  origin: { cluster: 'east', pod: 'cart', uid: 'cart', container: 'app' },
  lines: [{ time, text: 'card accepted' }],
  cursor: { run: 0, time, lines: 1 },
};

const frame = (event, data) => `event: ${event}\ndata: ${JSON.stringify({ id: 0, data })}\n\n`;

test.each([
  ['forbidden', 0],
  ['unavailable', 1],
])('after a failure that is %s, a log keeps %i of its lines and cursors', async (code, kept) => {
  const text = frame('lines', { chunks: [CHUNK] }) + frame('failure', { code, message: 'No.' });
  const server = vi.spyOn(globalThis, 'fetch').mockResolvedValue(new Response(text));
  onTestFinished(() => server.mockRestore());
  const buffer = new LogBuffer();
  const shown = [];

  const reading = readStream(
    [{ topic: 'logs', request: {}, buffer }],
    (_, state) => shown.push(state.value?.lines.length),
    new AbortController().signal,
  );
  await expect(reading).rejects.toBeInstanceOf(ClosedError);
  expect(shown).toEqual([1, undefined]);
  expect([buffer.contents.lines.length, buffer.after.length]).toEqual([kept, kept]);
});
