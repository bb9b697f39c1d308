import { expect, test } from 'vitest';
import { oneAtATime, type Writing } from '@/lib/actions/procedure';
import type { ActionType, RunLine } from '@/lib/api/features/actions';
import type { RowWindow } from '@/lib/api/window';
import { ManualClock } from '@/lib/async/manual-clock';
import { Run } from './run';
import { healthProbe } from './wave-health';
import { awaitHealthy, wavesOf } from './waves';

const targetIn = (cluster: string) => ({
  cluster,
  kind: 'deployments.apps',
  namespace: 'shop',
  name: 'cart',
  uid: '1',
});

/** The lines of a run over two waves, the first of which is unhealthy in the given seconds. */
async function linesOfRun(isUnhealthyAt: (second: number) => boolean): Promise<RunLine[]> {
  const clock = new ManualClock();
  const lifetime = new AbortController();
  const start = clock.elapsed();
  const second = () => (clock.elapsed() - start) / 1000;
  const waves = { order: [['a'], ['b']], timeoutSeconds: 25, steadySeconds: 5 };
  const look = async () => ({
    problems: isUnhealthyAt(second()) ? ['It is down.'] : [],
    unhealthy: isUnhealthyAt(second()) ? [targetIn('a')] : [],
    summary: 'Up.',
  });
  const lines = new Run({
    id: 'run',
    procedure: {
      preview: async () => [],
      stages: oneAtATime,
      write: async (target) => ({ target, outcome: 'done', message: `${second()}` }),
    },
    waves: wavesOf(['a', 'b'].map(targetIn), waves),
    awaitHealth: (_, report) =>
      awaitHealthy(waves, { look, report, clock, signal: lifetime.signal }),
    hasHeartbeat: true,
    writingTo: () => ({}) as Writing,
    clock,
    lifetime,
  }).start();
  while (!lifetime.signal.aborted) await clock.advance(1000);
  const all = [];
  for (let next = await lines.next(); !next.done; next = await lines.next()) all.push(next.value);
  return all;
}

test('a wave that relapses has to stay healthy all over again', async () => {
  const lines = await linesOfRun((second) => second === 3);
  expect(lines.filter((line) => 'outcome' in line)).toMatchObject([
    { message: '0' },
    { outcome: 'done', message: '9' },
  ]);
});

test('a wave that stays unhealthy halts at its timeout, with heartbeats meanwhile', async () => {
  const lines = await linesOfRun(() => true);
  expect(lines.filter((line) => 'heartbeat' in line)).toHaveLength(2);
  expect(lines.findLast((line) => 'wave' in line)).toMatchObject({
    wave: { state: 'halted', unhealthy: [targetIn('a')] },
  });
  expect(lines.at(-1)).toMatchObject({
    outcome: 'skipped',
    message: 'The run halted after wave 1. It was not healthy after 25 s: It is down.',
  });
});

interface Case {
  type?: ActionType;
  live?: object;
  row?: object;
  coverage?: object;
}

async function problemsOf({ type = 'restart', live, row, coverage }: Case): Promise<string[]> {
  const metadata = { name: 'cart', uid: '1', resourceVersion: '1000', generation: 2 };
  const window = {
    kind: 'deployments.apps',
    total: 1,
    rows: [{ uid: '1', resourceVersion: '1000', health: { status: 'Healthy' }, ...row }],
    facets: { health: { Healthy: 1 } },
    coverage: { clusters: [{ state: 'live' }], ...coverage },
  };
  const look = healthProbe(type, [targetIn('a')], {
    remoteOf: () => ({
      find: async () => ({ metadata, status: { observedGeneration: 2 }, ...live }),
      hasSubresource: () => true,
    }),
    readWindow: async () => window as RowWindow,
  });
  return (await look()).problems;
}

const PAUSED = { health: { status: 'Suspended', message: 'Paused' } };

test.each<[Case, string]>([
  [{ row: { resourceVersion: '999' } }, 'has not been seen in its new state'],
  [{ row: { uid: '0' } }, 'has not been seen in its new state'],
  [{ live: { status: { observedGeneration: 1 } } }, 'waits for its controller'],
  [{ live: { status: {} } }, 'waits for its controller'],
  [
    { coverage: { clusters: [{ state: 'stale', message: 'no answer' }] } },
    'are stale there: no answer',
  ],
  [{ coverage: { rules: { reason: 'Evaluating' } } }, 'waits for its health rule'],
  [{ row: PAUSED }, 'is Suspended (Paused)'],
])('a healthy-looking object is not trusted with %j', async (given, problem) => {
  expect(await problemsOf(given)).toEqual([expect.stringContaining(problem)]);
});

test('a later healthy row passes, and so does a rollout that the run has paused', async () => {
  expect(await problemsOf({ row: { resourceVersion: '1001' } })).toEqual([]);
  expect(await problemsOf({ type: 'suspend', row: PAUSED })).toEqual([]);
});
