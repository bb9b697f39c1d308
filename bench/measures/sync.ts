import assert from 'node:assert/strict';
import type { BareCalls } from '@/bench/baselines/bare-parse';
import type { InformerCalls } from '@/bench/baselines/informers';
import { startChild } from '@/bench/child';
import type { GeneratedFleet } from '@/bench/fleet';
import { megabytes, milliseconds, seconds, type Note } from '@/bench/report';
import { percentile } from '@/bench/statistics';
import type { Subject } from '@/bench/subject';

const baseline = (name: string): URL => new URL(`../baselines/${name}.ts`, import.meta.url);

/** Returns its seconds. */
export async function measureBareParse(fleet: GeneratedFleet, note: Note): Promise<number> {
  const child = startChild<BareCalls>(baseline('bare-parse'));
  const result = await child.call('run', fleet.servers, fleet.ca).finally(child.stop);
  assert.equal(result.pods, fleet.pods);
  note('Bare download and parse', seconds(result.seconds));
  return result.seconds;
}

export async function measureInformers(fleet: GeneratedFleet, note: Note): Promise<void> {
  const child = startChild<InformerCalls>(baseline('informers'), ['--max-old-space-size=12000']);
  const result = await child.call('run', fleet.kubeconfig).finally(child.stop);
  assert.equal(result.pods, fleet.pods);
  note('client-node informers', `${seconds(result.seconds)}, ${megabytes(result.bytes)}`);
}

/** From the start of the process to a complete answer, asking for the first page all the while. */
export async function measureSync(
  fleet: GeneratedFleet,
  subject: Subject,
  note: Note,
  bareSeconds?: number,
): Promise<void> {
  const elapsed = (): number => (performance.now() - subject.startedAt) / 1000;
  let firstRows: number | undefined;
  const times = await subject.until({}, ({ total, coverage }) => {
    if (total > 0) firstRows ??= elapsed();
    if (coverage.complete) assert.equal(total, fleet.pods);
    return coverage.complete;
  });
  const timesBare = bareSeconds ? elapsed() / bareSeconds : 0;
  const ratio = timesBare ? ` (${timesBare.toFixed(2)} × bare)` : '';
  note('Start to complete', seconds(elapsed()) + ratio, { timesBare });
  note('Start to first rows', seconds(firstRows!));
  note(
    'Request during the sync, p95 and max',
    `${milliseconds(percentile(times, 0.95))}, ${milliseconds(Math.max(...times))}`,
    { requestDuringSync: Math.max(...times) },
  );
}

/** The sync of the sound clusters, beside some that are dead and some whose lists only trickle. */
export async function measureSyncBesideTrouble(
  subject: Subject,
  pods: number,
  note: Note,
): Promise<void> {
  await subject.until({}, ({ total }) => total === pods);
  note('Start to complete', seconds((performance.now() - subject.startedAt) / 1000));
  const { coverage } = await subject.rows({});
  const troubled = coverage.clusters.filter(({ state }) => state !== 'live');
  assert.deepEqual(
    new Set(troubled.map(({ state }) => state)),
    new Set(['unreachable', 'syncing']),
  );
}
