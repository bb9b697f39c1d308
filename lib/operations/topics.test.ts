import { expect, onTestFinished, test } from 'vitest';
import { OPERATOR } from '@/lib/access/caller';
import { Revision } from '@/lib/async/changes';
import { LINGER_MS } from '@/lib/async/holders';
import { ManualClock } from '@/lib/async/manual-clock';
import { Topics } from './topics';

const GAP_MS = 1000;
const REFRESH_MS = 60_000;

function start({ hasPeers = false, ...options } = {}) {
  const lifetime = new AbortController();
  onTestFinished(() => lifetime.abort());
  const clock = new ManualClock();
  const readers = { clock, suspensions: 0, refreshMs: REFRESH_MS };
  const peerChanges = new Revision();
  const state = { value: 'a', reads: 0 };
  const topic = {
    changes: new Revision(),
    edits: new Revision(),
    gapMs: GAP_MS,
    maxAgeMs: () => Infinity,
    async read() {
      state.reads++;
      if (state.value === 'broken') throw new Error('It broke.');
      return { value: state.value };
    },
    ...options,
  };
  const explain = ({ message }) => ({ code: 'internal', message });
  const topics = new Topics({
    readers,
    shards: { hasPeers, peerChanges },
    explain,
    signal: lifetime.signal,
  });

  async function subscribe(caller = OPERATOR, signal = lifetime.signal) {
    const seen = [];
    const sink = {
      update: ({ value }) => seen.push(value),
      fail: ({ message }) => seen.push(message),
    };
    topics.subscribe('values', topic, {}, { caller, signal }, sink);
    await clock.advance(0);
    return seen;
  }
  return { clock, readers, peerChanges, state, topic, subscribe };
}

test('without a change, a topic is read again only to keep its informers from going idle', async () => {
  const { clock, state, subscribe } = start();
  const seen = await subscribe();
  await clock.advance(REFRESH_MS - 1);
  expect(state.reads).toBe(1);
  await clock.advance(1);
  expect([state.reads, seen]).toEqual([2, ['a']]);
});

test('a change after a quiet time is sent at once, and changes within the gap share one read', async () => {
  const { clock, state, topic, subscribe } = start();
  const seen = await subscribe();
  await clock.advance(5 * GAP_MS);
  for (const value of ['b', 'c', 'd']) {
    state.value = value;
    topic.changes.raise();
    await clock.advance(0);
  }
  expect(seen).toEqual(['a', 'b']);
  await clock.advance(GAP_MS);
  expect([state.reads, seen]).toEqual([3, ['a', 'b', 'd']]);
});

test("a user's own edit does not wait for the gap", async () => {
  const { clock, state, topic, subscribe } = start();
  const seen = await subscribe();
  state.value = 'edited';
  topic.edits.raise();
  await clock.advance(0);
  expect(seen).toEqual(['a', 'edited']);
});

test("a change in another replica or in the caller's permissions is read too", async () => {
  const { clock, state, peerChanges, subscribe } = start();
  const permissions = { key: 'ann', changes: new Revision() };
  const seen = await subscribe({ id: 'ann', permissions });
  for (const [value, changes] of Object.entries({
    peer: peerChanges,
    review: permissions.changes,
  })) {
    state.value = value;
    changes.raise();
    await clock.advance(GAP_MS);
  }
  expect(seen).toEqual(['a', 'peer', 'review']);
});

test("with shards, a user's answer follows the access reviews of peers within a second", async () => {
  const { clock, state, subscribe } = start({ hasPeers: true });
  const ann = await subscribe({ ...OPERATOR, id: 'ann', user: { name: 'ann' } });
  const operator = await subscribe();
  state.value = 'refused by a peer';
  await clock.advance(1000);
  expect([ann, operator]).toEqual([['a', 'refused by a peer'], ['a']]);
});

test('an answer that depends on the time is read again at its greatest age', async () => {
  const { clock, state, subscribe } = start({ maxAgeMs: () => 10_000 });
  await subscribe();
  await clock.advance(30_000);
  expect(state.reads).toBe(4);
});

test("subscribers share an answer, but never another user's or one from before a sleep", async () => {
  const { readers, state, subscribe } = start();
  await subscribe();
  state.value = 'b';
  expect(await subscribe()).toEqual(['a']);
  expect(await subscribe({ ...OPERATOR, id: 'ann' })).toEqual(['b']);
  readers.suspensions++;
  expect(await subscribe()).toEqual(['b']);
});

test('an answer lingers after its last subscriber, and then leaves no timer', async () => {
  const { clock, state, subscribe } = start();
  for (let tab = 0; tab < 2; tab++) {
    const subscription = new AbortController();
    await subscribe(OPERATOR, subscription.signal);
    subscription.abort();
    await clock.advance(LINGER_MS - 1);
  }
  await clock.advance(1);
  expect([state.reads, clock.pendingTimers]).toEqual([1, 0]);
});

test('a read that fails ends the subscription, and the next subscriber tries again', async () => {
  const { clock, state, topic, subscribe } = start();
  const seen = await subscribe();
  state.value = 'broken';
  topic.changes.raise();
  await clock.advance(GAP_MS);
  state.value = 'mended';
  expect([seen, await subscribe()]).toEqual([['a', 'It broke.'], ['mended']]);
});
