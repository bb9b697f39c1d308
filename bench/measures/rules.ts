import assert from 'node:assert/strict';
import { setTimeout } from 'node:timers/promises';
import type { GeneratedFleet } from '@/bench/fleet';
import { Oracle } from '@/bench/oracle';
import { mixedQuestions } from '@/bench/questions';
import { megabytes, seconds, type Note } from '@/bench/report';
import { timed } from '@/bench/statistics';
import type { Subject } from '@/bench/subject';
import { healthRule, previewOf, saveRule } from '@/e2e/support/product/rules';
import { noteQueries } from './queries';
import { measureStreams } from './streams';

const BETWEEN_QUERIES_MS = 50;
const PODS = { target: { apiVersion: 'v1', kind: 'Pod' } };

/** Says nothing that the native rule says, so that every row changes. */
const restarts = healthRule(
  'pods',
  `local restarts = 0
   for _, container in ipairs(obj.status.containerStatuses or {}) do
     restarts = restarts + container.restartCount
   end
   return restarts > 4`,
  PODS,
);

/** Says what the native rule says, so that the oracle's answers hold. */
const waiting = healthRule(
  'pods',
  'return obj.status.containerStatuses[1].state.waiting == nil',
  PODS,
);

/** A draft's preview, a new rule's pass over every pod with queries meanwhile, and churn under it. */
export async function measureRules(
  fleet: GeneratedFleet,
  subject: Subject,
  note: Note,
): Promise<void> {
  const [preview, previewMs] = await timed(() => previewOf(subject, restarts));
  assert.equal(preview.judged, fleet.pods);
  note('Preview of a draft', seconds(previewMs / 1000));

  const questions = mixedQuestions(fleet, 5000);
  const times: number[] = [];
  const [peak, judging] = await timed(() =>
    subject.peakDuring(async () => {
      await saveRule(subject, restarts);
      for (let isJudging = true; isJudging; await setTimeout(BETWEEN_QUERIES_MS)) {
        const { parameters } = questions[times.length % questions.length]!;
        const [{ coverage }, time] = await timed(() => subject.rows(parameters));
        times.push(time);
        isJudging = coverage.rules !== undefined;
      }
    }),
  );
  const healthy = (await Oracle.of(fleet)).pods.filter((pod) => pod.restarts > 4).length;
  assert.deepEqual((await subject.rows({})).facets.health, {
    Healthy: healthy,
    Degraded: fleet.pods - healthy,
  });
  note('A new rule judges every pod', seconds(judging / 1000), { judging });
  noteQueries(note, 'Query meanwhile', times);
  note('Peak memory meanwhile', megabytes(peak));

  await saveRule(subject, waiting);
  await subject.until({}, ({ coverage }) => !coverage.rules);
  const underRule: Note = (row, ...rest) => note(`${row}, under a rule`, ...rest);
  await measureStreams(fleet, subject, underRule, { viewers: 1, windows: 1 });
  await subject.fetch('/api/interpreters/pods', { method: 'DELETE' });
  await subject.until({}, ({ coverage }) => !coverage.rules);
}
