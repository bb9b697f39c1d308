import { expect, test } from 'vitest';
import { growthIn } from '@/soak/checks/flatness';
import { FAULT_NAMES } from '@/soak/faults';
import { traitsOf } from '@/soak/clusters/cluster';
import { expectRecovered, runRound } from '@/soak/round';
import { planOf } from '@/soak/plan';
import { problemsIn } from '@/soak/report';
import { withTestbed } from '@/soak/testbed';

/** Those that wait for no time-out and restart no API server. */
const QUICK = [
  'cut-mid-object',
  'compacted-etcd',
  'expired-credentials',
  'deleted-crd',
  'storm-500',
  'stalled-watch',
  'killed-ingest',
  'sleeping-machine',
  'killed-process',
];

test('after each fault of a short round, every view equals the clusters', async () => {
  const [round] = planOf('7420', QUICK, QUICK.length, 1);
  const survived = [];
  await withTestbed([traitsOf(0), traitsOf(1)], '7420', async (testbed) => {
    await expectRecovered(testbed, testbed.clusters);
    await runRound(testbed, round, ({ name }) => survived.push(name));
  });
  expect(survived.toSorted()).toEqual(QUICK.toSorted());
}, 300_000);

test('a seed decides the plan, which has each kind several times and ends in one process', () => {
  const plan = planOf('a', FAULT_NAMES, 500, 5);
  expect(planOf('a', FAULT_NAMES, 500, 5)).toEqual(plan);
  const namesIn = (rounds) => rounds.flat().map(({ name }) => name);
  expect(namesIn(planOf('b', FAULT_NAMES, 500, 5))).not.toEqual(namesIn(plan));
  const times = FAULT_NAMES.map((kind) => namesIn(plan).filter((name) => name === kind).length);
  expect(Math.min(...times)).toBeGreaterThanOrEqual(3);
  expect(namesIn(plan)).toHaveLength(500);
  expect(namesIn(plan.slice(1))).not.toContain('killed-process');
});

const usage = ({
  bytes = 100e6,
  worker = 100e6,
  timers = 100,
  sockets = 50,
  residentBytes = 400e6,
} = {}) => {
  return {
    threads: [
      { name: 'main', bytes, timers },
      { name: 'ingest', bytes: worker, timers: 0 },
    ],
    sockets,
    residentBytes,
  };
};

test.each([
  [{ worker: 130e6 }, 'Heaps and buffers, MB: from 200 to 230'],
  [{ bytes: 120e6, worker: 80e6 }, 'Main thread alone, MB: from 100 to 120'],
  [{ residentBytes: 600e6 }, 'Resident, MB: from 400 to 600'],
  [{ sockets: 70 }, 'Sockets: from 50 to 70'],
  [{ timers: 130 }, 'Timers: from 100 to 130'],
])('a run that ends with %o is not flat', (last, problem) => {
  expect(growthIn([usage(), usage(last), usage()])).toEqual([]);
  expect(growthIn([usage(), usage(), usage(last)])).toEqual([problem]);
});

test('a run fails for a cluster that was marked late, and for want of samples', () => {
  const outcomes = [44_000, 46_000].map((markedMs) => ({
    name: 'storm-500',
    cluster: 'a',
    markedMs,
  }));
  expect(problemsIn({ outcomes, samples: [usage()] })).toEqual([
    'storm-500: a was marked after 46.0 s',
    'there are too few samples to show a trend',
  ]);
});
