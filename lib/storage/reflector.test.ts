import { expect, onTestFinished, test } from 'vitest';
import { ManualClock } from '@/lib/async/manual-clock';
import { SourceError } from '@/lib/sources/source-error';
import { Reflector } from './reflector';

function setUp() {
  const lifetime = new AbortController();
  onTestFinished(() => lifetime.abort());
  return { clock: new ManualClock(0), signal: lifetime.signal };
}

test('a resumed watch is not live while its 410 is still queued on a slow connection', async () => {
  const { clock, signal } = setUp();
  let queue = Promise.resolve();
  const source = {
    latestVersion: () => queue.then(() => clock.sleep(1, signal)).then(() => '9'),
    async *watch() {
      queue = clock.sleep(3000, signal);
      yield { changes: [], skipped: [] };
      await queue;
      throw new SourceError('expired', 'too old');
    },
  };
  const reports = [];
  const sink = {
    apply: async () => undefined,
    live: () => reports.push('live'),
    failed: ({ code }) => reports.push(code),
  };
  const backoff = { firstMs: 60_000, longestMs: 60_000 };
  const options = { resumeFrom: '5', watchable: true, backoff, clock, signal };
  void new Reflector(source, sink, options).run();
  await clock.advance(4000);
  expect(reports).toEqual(['expired']);
});

test('polled rows are live only until their list is too old, and again after the next', async () => {
  const { clock, signal } = setUp();
  const answers = [];
  const source = {
    async *list() {
      await new Promise((resolve) => answers.push(resolve));
      yield { changes: [], skipped: [], version: '1' };
    },
  };
  const listAt = async (time) => {
    await clock.advance(time - clock.now());
    answers.shift()();
  };
  let state;
  const sink = {
    beginList() {},
    async stage() {},
    async commitList() {},
    live: () => (state = 'live'),
    outdated: (_, since) => (state = `outdated since ${since}`),
  };
  const options = { watchable: false, pollMs: 0, pollMaxAgeMs: 45_000, backoff: {}, clock, signal };
  void new Reflector(source, sink, options).run();
  await listAt(1000);
  await clock.advance(44_999);
  expect(state).toBe('live');
  await clock.advance(1);
  expect(state).toBe('outdated since 1000');
  await listAt(100_000);
  await clock.advance(0);
  expect(state).toBe('live');
});
