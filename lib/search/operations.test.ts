import { expect, test, vi } from 'vitest';
import { eventually, MemoryFleet, now, pass, simulate } from '@/e2e/support/memory-fleet';
import { pod } from '@/e2e/support/objects';
import { bind, contextOf } from '@/e2e/support/operations';
import { Topics } from '@/lib/operations/topics';
import { KnownMatches } from './known-matches';
import { search } from './operations';

/** Subscribes to a search of a pod and a running Job, both of which began four minutes ago. */
async function follow(q) {
  const cluster = simulate('a');
  const began = new Date(now() - 240_000).toISOString();
  cluster.put('pods', pod('web', { creationTimestamp: began }));
  cluster.put('jobs.batch', {
    metadata: { name: 'backup', namespace: 'default' },
    status: { startTime: began },
  });
  const local = new MemoryFleet([cluster]);
  await eventually(() => local.names('pods')).toHaveLength(1);
  await eventually(() => local.names('jobs.batch')).toHaveLength(1);
  await pass(10_000);

  const operation = bind(local, search, { knownMatches: new KnownMatches() });
  const read = vi.spyOn(operation.topic, 'read');
  const { readers, lifetime } = local;
  const topics = new Topics({ readers, shards: local.newShards(), signal: lifetime.signal });
  const answers = [];
  const sink = { update: ({ items }) => answers.push(items.map(({ name }) => name)) };
  topics.subscribe('search', operation.topic, operation.parse({ q }), contextOf(), sink);
  return { answers, read, cluster };
}

test.each([
  ['kind:pods age>5m', 'web'],
  ['duration>=5m', 'backup'],
  ['duration:5m*', 'backup'],
])('an open search for %s finds an object once enough time has passed', async (q, name) => {
  const { answers } = await follow(q);
  await pass(40_000);
  expect(answers.at(-1)).toEqual([]);
  await pass(13_000);
  expect(answers.at(-1)).toEqual([name]);
});

test('an open search that does not depend on the time is not run again while nothing changes', async () => {
  const { answers, read } = await follow('web');
  await pass(50_000);
  expect(answers).toEqual([['web']]);
  expect(read).toHaveBeenCalledOnce();
});

test('an open search by age is run again only when an object reaches that age', async () => {
  const { answers, read } = await follow('kind:pods age>5m');
  await pass(100_000);
  expect(answers).toEqual([[], ['web']]);
  expect(read.mock.calls.length).toBeLessThanOrEqual(3);
});

test('an open search for a label outlasts the times when nothing has it', async () => {
  const { answers, cluster, read } = await follow('track=canary');
  await pass(3000);
  expect((await read.mock.results[0].value).hint).toContain('Unknown key "track"');
  for (const labels of [{ track: 'canary' }, {}, { track: 'canary' }]) {
    cluster.put('pods', pod('web', { labels }));
    await pass(3000);
  }
  expect(answers).toEqual([[], ['web'], [], ['web']]);
});

test('an open search follows objects that begin and cease to match, and ages that come later', async () => {
  const { answers, cluster } = await follow('kind:pods label:tier age>1m');
  const put = async (name, secondsOld, labels) => {
    const creationTimestamp = new Date(now() - secondsOld * 1000).toISOString();
    cluster.put('pods', pod(name, { creationTimestamp, labels }));
    await pass(3000);
  };
  await put('old', 100, { tier: 'db' });
  await put('unrelated', 100, {});
  await put('young', 30, { tier: 'db' });
  expect(answers.at(-1)).toEqual(['old']);
  await pass(30_000);
  expect(answers.at(-1)).toEqual(['old', 'young']);
  await put('old', 100, {});
  expect(answers.at(-1)).toEqual(['young']);
});
