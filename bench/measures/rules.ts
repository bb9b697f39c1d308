import assert from 'node:assert/strict';
import { setTimeout } from 'node:timers/promises';
import type { GeneratedFleet } from '@/bench/fleet';
import type { Fleetglass } from '@/bench/fleetglass';
import { Oracle } from '@/bench/oracle';
import { mixedQuestions } from '@/bench/questions';
import { megabytes, seconds, type Note } from '@/bench/report';
import { timed } from '@/bench/statistics';
import { healthRule, previewOf, saveRule } from '@/e2e/support/product/rules';
import { noteQueries } from './queries';
import { measureStreams } from './streams';

const BETWEEN_QUERIES_MS = 50;
const PODS = { target: { apiVersion: 'v1', kind: 'Pod' } };

/** This rule always differs from the native health, so that every row changes. */
const restarts = healthRule(
  'pods',
  `local restarts = 0
   for _, container in ipairs(obj.status.containerStatuses or {}) do
     restarts = restarts + container.restartCount
   end
   return restarts > 4`,
  PODS,
);

/** This rule agrees with the native health, so that the oracle's answers stay valid. */
const waiting = healthRule(
  'pods',
  'return obj.status.containerStatuses[1].state.waiting == nil',
  PODS,
);

/**
 * Measures a draft's preview, a new rule's evaluation of every pod with queries meanwhile, and
 * churn with the rule in effect.
 */
export async function measureRules(
  fleet: GeneratedFleet,
  fleetglass: Fleetglass,
  note: Note,
): Promise<void> {
  const [preview, previewMs] = await timed(() => previewOf(fleetglass, restarts));
  assert.equal(preview.judged, fleet.pods);
  note('Preview of a draft', seconds(previewMs / 1000));

  const questions = mixedQuestions(fleet, 5000);
  const times: number[] = [];
  const [peak, evaluation] = await timed(() =>
    fleetglass.peakDuring(async () => {
      await saveRule(fleetglass, restarts);
      for (let isEvaluating = true; isEvaluating; await setTimeout(BETWEEN_QUERIES_MS)) {
        const { parameters } = questions[times.length % questions.length]!;
        const [{ coverage }, time] = await timed(() => fleetglass.rows(parameters));
        times.push(time);
        isEvaluating = coverage.rules !== undefined;
      }
    }),
  );
  const healthy = (await Oracle.of(fleet)).pods.filter((pod) => pod.restarts > 4).length;
  assert.deepEqual((await fleetglass.rows({})).facets.health, {
    Healthy: healthy,
    Degraded: fleet.pods - healthy,
  });
  note('A new rule is evaluated for every pod', seconds(evaluation / 1000), { evaluation });
  noteQueries(note, 'Query meanwhile', times);
  note('Peak memory meanwhile', megabytes(peak));

  await saveRule(fleetglass, waiting);
  await fleetglass.until({}, ({ coverage }) => !coverage.rules);
  const underRule: Note = (row, ...rest) => note(`${row}, under a rule`, ...rest);
  await measureStreams(fleet, fleetglass, underRule, { viewers: 1, windows: 1 });
  await fleetglass.fetch('/api/interpreters/pods', { method: 'DELETE' });
  await fleetglass.until({}, ({ coverage }) => !coverage.rules);
}
