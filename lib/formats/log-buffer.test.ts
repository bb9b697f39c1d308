import { expect, test } from 'vitest';
import { logsRequest, type LogChunk } from '@/lib/api/features/logs';
import { LOG_LIMITS } from '@/lib/api/values/logs';
import { LogBuffer } from './log-buffer';

function chunk(pod: string, nanoseconds: number[], text = pod): LogChunk {
  const lines = nanoseconds.map((count) => ({
    time: `2026-01-01T00:00:00.${`${count}`.padStart(9, '0')}Z`,
    text,
  }));
  const origin = { cluster: 'east', pod, uid: pod, container: 'app' };
  return { origin, lines, cursor: { run: 0, time: lines.at(-1)!.time, lines: 1 } };
}

test('lines that come late take their place by time, and the cursors make a valid request', () => {
  const buffer = new LogBuffer();
  buffer.take({ chunks: [chunk('a', [1, 3])] });
  buffer.take({ chunks: [chunk('b', [2])] });
  expect(buffer.contents.lines.map(({ text }) => text)).toEqual(['a', 'b', 'a']);
  const request = { kind: 'po', namespace: 'shop', name: 'a', after: buffer.after };
  expect(logsRequest.parse(request).after).toHaveLength(2);
});

test('the oldest lines go, and are counted, past either limit', () => {
  const upTo = (length: number) => Array.from({ length }, (_, index) => index);
  const many = new LogBuffer();
  const long = new LogBuffer();
  many.take({ chunks: [chunk('a', upTo(LOG_LIMITS.heldLines + 5))] });
  expect([many.contents.dropped, many.contents.lines[0]!.id]).toEqual([5, 5]);
  long.take({ chunks: [chunk('a', upTo(12), 'x'.repeat(LOG_LIMITS.heldCharacters / 10))] });
  expect([long.contents.dropped, long.contents.lines.length]).toEqual([2, 10]);
});
