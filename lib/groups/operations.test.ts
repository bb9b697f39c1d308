import { expect, test } from 'vitest';
import { callerWith } from '@/e2e/support/granted-caller';
import { settled, simulate, withPods } from '@/e2e/support/memory-fleet';
import { MemoryReplica, MemoryReplicas } from '@/e2e/support/memory-replicas';
import { pod } from '@/e2e/support/objects';
import { bind, contextOf } from '@/e2e/support/operations';
import { termFor } from '@/lib/formats/query-syntax';
import { groups } from './operations';

const running = (name, images, labels) => ({
  ...pod(name, { labels }),
  spec: { containers: images.map((image, at) => ({ name: `c${at}`, image })) },
});

const groupsOf = (replica, input, caller) =>
  replica.run('groups', { kind: 'pods', wait: 10, ...input }, caller);
const countsOf = ({ groups }) => groups.map(({ values, count }) => [...values, count]);

test('an image makes a group of each version, without the sidecars beside it, and each group opens as its rows', async () => {
  const cluster = simulate('a');
  cluster.put('pods', running('one', ['nginx:1.27', 'envoy:1']));
  cluster.put('pods', running('two', ['docker.io/library/nginx:1.27']));
  cluster.put('pods', running('three', ['nginx']));
  cluster.put('pods', running('four', ['mirror.test/nginx:1.27']));
  const replica = new MemoryReplica([cluster]);
  const answer = await groupsOf(replica, { q: 'image:nginx', by: ['image', 'cluster'] });
  expect(countsOf(answer)).toEqual([
    ['nginx:1.27', 'a', 2],
    ['mirror.test/nginx:1.27', 'a', 1],
    ['nginx:latest', 'a', 1],
  ]);
  for (const { values, count } of answer.groups)
    expect((await replica.rows('pods', { q: termFor('image', values[0]) })).total).toBe(count);
  expect(await replica.local.names('pods', { q: 'image:*:latest' })).toEqual(['a/three']);
  expect(await groupsOf(replica, { by: 'image' })).toMatchObject({
    total: 4,
    groups: { length: 4 },
  });
});

test.each([1, 3])(
  'in %d shards, past 1,000 groups the largest are given and the rest are counted',
  async (total) => {
    const cluster = simulate('a');
    for (let index = 0; index < 2500; index++)
      cluster.put('pods', pod(`pod-${index}`, { labels: { job: `job-${Math.min(index, 2497)}` } }));
    const replica =
      total > 1 ? new MemoryReplicas([cluster], total).running[0] : new MemoryReplica([cluster]);
    const answer = await groupsOf(replica, { by: 'label:job' });
    expect(countsOf(answer)).toEqual([
      ['job-2497', 3],
      ...Array.from({ length: 999 }, (_, at) => [`job-${at}`, 1]),
    ]);
    expect(answer).toMatchObject({ total: 2500, rest: { groups: 1498, count: 1498 } });
  },
);

test('a user who may not list nodes gets no group for a zone, and is told why', async () => {
  const replica = new MemoryReplica([withPods('a', 2)]);
  expect(
    await groupsOf(replica, { by: 'zone' }, callerWith(['a'], { pods: { a: 'all' } })),
  ).toMatchObject({
    groups: [],
    total: 2,
    unknown: 2,
    coverage: {
      complete: false,
      clusters: [{ state: 'partial', reason: 'KeyNotPermitted' }],
      keys: [{ key: 'nodes' }],
    },
  });
});

test('the CSV keeps values as text, and says what it lacks', async () => {
  const cluster = simulate('a');
  cluster.put('pods', pod('web', { annotations: { note: '=1+1' } }));
  const lost = simulate('b');
  const replica = new MemoryReplica([cluster, lost]);
  const input = { kind: 'pods', by: '.metadata.annotations.note', sum: 'cpu-request', wait: 10 };
  const heading =
    '.metadata.annotations.note,Count,"CPU Request (cores)","Without CPU Request",Progressing';
  expect(await replica.csv('exportGroups', input)).toEqual({
    fileName: 'pods-groups.csv',
    lines: [heading, "'=1+1,1,,1,1"],
  });
  replica.local.fleet.act({ cluster: 'b', action: 'pause' });
  expect(await replica.csv('exportGroups', input)).toEqual({
    fileName: 'pods-groups-incomplete.csv',
    lines: [`${heading},"Incomplete: b is paused"`, "'=1+1,1,,1,1,"],
  });
});

test.each([
  [{ by: ['a', 'b', 'c', 'd', 'e'] }, 'by is over the limit of 4 keys'],
  [{ by: 'namspace' }, 'by: there is no column "namspace". Did you mean "namespace"?'],
  [{ by: 'label:not a key' }, 'by: The label key "not a key"'],
  [{ sum: 'status' }, 'sum: "status" is not a number or a quantity.'],
  [{ sum: 'restarts', largest: 'cpu' }, 'largest: "cpu" is not among the keys of sum.'],
])('%j is refused with its cause', async (input, words) => {
  await expect(groupsOf(new MemoryReplica([simulate('a')]), input)).rejects.toThrow(words);
});

test('live groups of a query about age ask to be read again, though nothing changes', async () => {
  const { local } = new MemoryReplica([withPods('a', 1)]);
  const operation = bind(local, groups);
  async function expiriesOf(q) {
    const delays = [];
    const context = { ...contextOf(), expiresIn: (delay) => delays.push(delay) };
    await settled(operation.run(operation.parse({ kind: 'pods', q }), context));
    return delays;
  }
  expect([await expiriesOf('age<20s'), await expiriesOf('restarts<2')]).toEqual([[1000], []]);
});
