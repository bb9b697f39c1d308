import { EventEmitter } from 'node:events';
import { expect, test } from 'vitest';
import { testSignal } from '@/e2e/support/local-fleet';
import { Channel } from '@/lib/async/channel';
import { systemClock } from '@/lib/async/clock';
import { scriptOf, TIMED_OUT } from '@/lib/interpreter/script';
import { Runner } from './runner';

const script = (name) => scriptOf({ name }, 'InterpretHealth', name);
const good = script('good');
const runaway = script('runaway');
const inputs = { object: {} };

/** Threads whose jobs the test answers by hand. */
function start() {
  const threads = [];
  const spawn = () => {
    const thread = Object.assign(new EventEmitter(), { jobs: [], terminate() {} });
    const worker = new EventEmitter();
    thread.postMessage = (message) => worker.emit('message', message);
    worker.postMessage = (message) => thread.emit('message', message);
    new Channel(worker, {
      perform: (job) => new Promise((finish) => thread.jobs.push({ finish, ...job })),
    });
    threads.push(thread);
    return thread;
  };
  const answer = async (index, rule, outcome) => {
    await expect.poll(() => threads[index]?.jobs[0]?.scripts[0].rule).toBe(rule);
    threads[index].jobs.shift().finish([[{ milliseconds: 1, ...outcome }]]);
  };
  const runner = new Runner(spawn, systemClock, testSignal());
  const run = async (one) =>
    (await runner.perform({ scripts: [one], subjects: { inputs: [inputs] } }))[0][0];
  return { threads, answer, run };
}

const timedOut = { error: { message: TIMED_OUT }, ranAway: true };
const healthy = { results: { healthy: true } };

test('after its first time-out a script holds up the second thread alone, and after three none', async () => {
  const { threads, answer, run } = start();
  const calls = [1, 2, 3, 4].map(() => run(runaway));
  const other = run(good);
  await answer(0, 'runaway', timedOut);
  await answer(0, 'good', healthy);
  expect(await other).toMatchObject(healthy);

  await answer(1, 'runaway', timedOut);
  await answer(1, 'runaway', timedOut);
  expect((await calls[3]).error.message).toMatch(/^suspended.*1 s/);
  expect(threads.flatMap(({ jobs }) => jobs)).toEqual([]);
});

test('a thread that dies is replaced, and its job is done by the next', async () => {
  const { threads, answer, run } = start();
  const call = run(good);
  await expect.poll(() => threads[0]?.jobs.length).toBe(1);
  threads[0].emit('exit');
  await answer(1, 'good', healthy);
  expect(await call).toMatchObject(healthy);
});
