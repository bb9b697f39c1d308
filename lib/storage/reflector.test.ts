import { expect, onTestFinished, test, vi } from 'vitest';
import { SourceError } from '@/lib/sources/source-error';
import { Reflector } from './reflector';

test('a resumed watch is not live while its 410 is still queued on a slow link', async () => {
  vi.useFakeTimers();
  const lifetime = new AbortController();
  onTestFinished(() => {
    lifetime.abort();
    vi.useRealTimers();
  });
  const after = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
  let queue = Promise.resolve();
  const source = {
    latestVersion: () => queue.then(() => after(1)).then(() => '9'),
    async *watch() {
      queue = after(3000);
      yield { changes: [], skipped: [] };
      await queue;
      throw new SourceError('expired', 'too old');
    },
  };
  const told = [];
  const sink = {
    apply: async () => undefined,
    live: () => told.push('live'),
    failed: ({ code }) => told.push(code),
  };
  const backoff = { firstMs: 60_000, longestMs: 60_000 };
  const options = { resumeFrom: '5', watchable: true, backoff, signal: lifetime.signal };
  void new Reflector(source, sink, options).run();
  await vi.advanceTimersByTimeAsync(4000);
  expect(told).toEqual(['expired']);
});

test('polled rows are live only until their list is too old, and again after the next', async () => {
  vi.useFakeTimers({ now: 0 });
  const lifetime = new AbortController();
  onTestFinished(() => {
    lifetime.abort();
    vi.useRealTimers();
  });
  const turns = [];
  const source = {
    async *list() {
      await new Promise((resolve) => turns.push(resolve));
      yield { changes: [], skipped: [], version: '1' };
    },
  };
  const listAt = async (time) => {
    await vi.waitUntil(() => turns.length > 0);
    vi.setSystemTime(time);
    turns.shift()();
    await vi.waitUntil(() => turns.length > 0);
  };
  let state;
  const sink = {
    beginList() {},
    async stage() {},
    async commitList() {},
    live: () => (state = 'live'),
    outdated: (_, since) => (state = `outdated since ${since}`),
  };
  const options = { watchable: false, pollMs: 0, pollMaxAgeMs: 45_000, backoff: {} };
  void new Reflector(source, sink, { ...options, signal: lifetime.signal }).run();
  await listAt(1000);
  await vi.advanceTimersByTimeAsync(30_000);
  expect(state).toBe('live');
  await vi.advanceTimersByTimeAsync(20_000);
  expect(state).toMatch(/^outdated since 10\d\d$/);
  await listAt(100_000);
  expect(state).toBe('live');
});
