import { EventEmitter } from 'node:events';
import { expect, test } from 'vitest';
import { Channel } from './channel';
import { ManualClock } from './manual-clock';
import { SupervisedWorker } from './supervised-worker';

const RESTART = { firstMs: 1000, longestMs: 60_000, forgetAfterMs: 600_000 };

function start(options = {}) {
  const clock = new ManualClock();
  const lifetime = new AbortController();
  const threads = [];
  const seen = { deaths: [], notes: [] };
  function spawn() {
    const thread = Object.assign(new EventEmitter(), { received: [], isTerminated: false });
    const inside = new EventEmitter();
    thread.postMessage = (message) => inside.emit('message', message);
    inside.postMessage = (message) => thread.emit('message', message);
    thread.terminate = () => (thread.isTerminated = true);
    thread.channel = new Channel(inside, {
      receive: (text) => thread.received.push(text),
      hang: () => new Promise(() => undefined),
    });
    threads.push(thread);
    return thread;
  }
  const worker = new SupervisedWorker({
    spawn,
    handlers: () => ({ note: (text) => seen.notes.push(text) }),
    onStart: (channel) => channel.tell('receive', 'the state'),
    onDeath: (cause) => seen.deaths.push(cause),
    clock,
    signal: lifetime.signal,
    ...options,
  });
  worker.start();
  return { clock, lifetime, threads, seen, worker };
}

test('a thread that dies fails its calls once, and a successor takes over after a backoff', async () => {
  const { clock, threads, seen, worker } = start({ restart: RESTART });
  const call = worker.channel.ask('hang', []);
  threads[0].emit('error', 'a bug');
  threads[0].emit('exit');
  await expect(call).rejects.toThrow('The worker has ended.');
  worker.start();
  await clock.advance(499);
  expect([threads.length, worker.channel]).toEqual([1, undefined]);
  await clock.advance(501);
  expect(threads.map(({ received }) => received)).toEqual([['the state'], ['the state']]);
  expect(seen.deaths).toEqual(['a bug']);
});

test('what a thread posts after it has been given up is not delivered', async () => {
  const { clock, threads, seen, worker } = start();
  threads[0].channel.tell('note', 'in time');
  worker.fail('it is stuck');
  threads[0].channel.tell('note', 'too late');
  await clock.advance(0);
  expect(seen).toEqual({ deaths: ['it is stuck'], notes: ['in time'] });
  expect(threads[0].isTerminated).toBe(true);
});

test('a thread that is stopped has not died, and is replaced only on demand', async () => {
  const { clock, threads, seen, worker } = start({ restart: RESTART });
  worker.stop();
  threads[0].emit('exit');
  await clock.advance(60_000);
  expect([threads.length, seen.deaths]).toEqual([1, []]);
  worker.start();
  expect(threads).toHaveLength(2);
});

test('the abort terminates the thread or cancels its replacement', async () => {
  const running = start({ restart: RESTART });
  running.lifetime.abort();
  expect(running.threads[0].isTerminated).toBe(true);

  const dead = start({ restart: RESTART });
  dead.threads[0].emit('exit');
  dead.lifetime.abort();
  await dead.clock.advance(60_000);
  expect(dead.threads).toHaveLength(1);
});

test('with a way to shut down, the thread is left to exit by itself', async () => {
  const shutDown = (channel) => channel.tell('receive', 'finish');
  const { clock, lifetime, threads, seen } = start({ shutDown });
  lifetime.abort();
  await clock.advance(0);
  expect(threads[0]).toMatchObject({ isTerminated: false, received: ['the state', 'finish'] });
  threads[0].emit('exit');
  expect(seen.deaths).toEqual([]);
});
