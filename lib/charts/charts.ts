import type { Caller } from '@/lib/access/caller';
import { refusalOf } from '@/lib/access/scope';
import { isApiError } from '@/lib/api/errors';
import type { Chart, Charts, Measure, Rollout, Threshold } from '@/lib/api/features/charts';
import { CHART_RANGES, type ChartRange } from '@/lib/api/values/charts';
import type { Clock } from '@/lib/async/clock';
import { childController } from '@/lib/async/lifetime';
import { METRICS_GROUP, metricsKindOf } from '@/lib/kube/metrics';
import { compareText } from '@/lib/kube/text';
import type { RequestContext } from '@/lib/operations/operation';
import type { Attempt } from '@/lib/sources/api-server/access-review';
import { toSourceError } from '@/lib/sources/source-error';
import { podNamePattern } from './prometheus/pod-names';
import { queriesOf, severalClustersQuery, type Target } from './prometheus/queries';
import { QUERY_TIMEOUT_SECONDS, queryRange, type Steps } from './prometheus/range-query';
import { SET_CLUSTER_LABEL, type ClusterStore, type PrometheusStores } from './prometheus/stores';
import type { Revision } from './revisions';
import type { Subject } from './subject';
import { boundedParts, thresholdsOfEach, thresholdsOfSum } from './thresholds';

const MEASURES: Measure[] = ['cpu', 'memory', 'throttling', 'restarts'];
const MOST_STEPS = 240;
const SHORTEST_STEP_SECONDS = 15;
/** The check for other clusters reads more series than a chart does, and so at fewer times. */
const STEPS_OF_CHECK = 12;

const NO_DATA =
  "Prometheus has no series of this object in this range. It needs the kubelets' cAdvisor metrics, with the labels namespace, pod and container.";

type Outcome = Pick<Charts, 'state' | 'message'> & Partial<Pick<Charts, 'times' | 'charts'>>;

export interface ChartsInput {
  subject: Subject;
  range: ChartRange;
  revisions: Revision[];
  rollouts: Rollout[];
}

/** Charts of the subject, or why there are none. Nothing is sent before the caller's permissions are checked. */
export async function readCharts(
  input: ChartsInput,
  { caller, signal }: RequestContext,
  stores: PrometheusStores,
  clock: Clock,
): Promise<Omit<Charts, 'coverage'>> {
  const { cluster } = input.subject;
  const none = { source: '', times: [], charts: [], rollouts: [] };
  const refusal = await refusalFor(caller, input.subject);
  if (refusal) return { ...none, ...refusal };

  const exchange = childController(signal);
  let isLate = false;
  let source = '';
  clock.after(QUERY_TIMEOUT_SECONDS * 1000, exchange.signal, () => {
    isLate = true;
    exchange.abort();
  });
  try {
    const store = await stores.of(cluster);
    if ('state' in store) return { ...none, ...store };
    if (caller.isAdmin) source = store.name;
    const steps = stepsOf(input.range, clock.now());
    const outcome = await stores.admit(cluster, () => draw(input, store, steps, exchange.signal));
    const rollouts = input.rollouts.filter(
      ({ at }) => outcome.state === 'charted' && at >= steps.start * 1000,
    );
    return { ...none, ...outcome, source, rollouts };
  } catch (error) {
    if (isApiError(error)) throw error;
    const cause = isLate
      ? `it did not answer in ${QUERY_TIMEOUT_SECONDS} s`
      : toSourceError(error).message.replace(/\.$/, '');
    // The cause can name files and addresses, and quote whatever the other end sent.
    const message = caller.isAdmin
      ? `Prometheus cannot be read${source && ` at ${source}`}: ${cause}.`
      : 'Prometheus cannot be read. An admin of Fleetglass can see the cause.';
    return { ...none, source, state: 'failed', message };
  } finally {
    exchange.abort();
  }
}

/**
 * Prometheus knows nothing of RBAC. So the caller must be allowed to read what is charted, and also
 * its live usage in a cluster that has a metrics API.
 */
async function refusalFor(caller: Caller, subject: Subject): Promise<Outcome | undefined> {
  const { cluster, kind, name } = subject;
  const namespace = kind === 'namespaces' ? name : subject.namespace;
  const charted: Attempt =
    kind === 'pods' || kind === 'nodes'
      ? { verb: 'get', kind, namespace, name }
      : { verb: 'list', kind: 'pods', namespace };
  const usage = { ...charted, kind: metricsKindOf(charted.kind) };
  const { catalog } = cluster;
  const hasNoMetrics =
    catalog && !catalog.resources.has(usage.kind) && !catalog.failedGroups.has(METRICS_GROUP);
  for (const attempt of hasNoMetrics ? [charted] : [charted, usage]) {
    const decision = await caller.permissions.check(cluster.name, attempt);
    const message = refusalOf(decision, cluster.name, attempt)?.message;
    if (message) return { state: decision.failure ? 'failed' : 'forbidden', message };
  }
  return undefined;
}

/** The last time is the present, even where a step is most of an hour. */
function stepsOf(range: ChartRange, now: number): Steps {
  const seconds = CHART_RANGES[range] / 1000;
  const step = Math.max(SHORTEST_STEP_SECONDS, seconds / MOST_STEPS);
  const end = Math.floor(now / 1000 / SHORTEST_STEP_SECONDS) * SHORTEST_STEP_SECONDS;
  return { start: end - seconds, step, count: seconds / step + 1 };
}

function targetOf({ subject, revisions }: ChartsInput): Target {
  const { kind, namespace, name, object } = subject;
  if (kind === 'pods') return { type: 'pod', namespace, name };
  if (kind === 'nodes') return { type: 'node', name };
  if (kind === 'namespaces') return { type: 'namespace', name };
  const names = revisions.map((revision) => revision.name);
  return { type: 'workload', namespace, podPattern: podNamePattern(kind, object, names) };
}

function thresholdsFor(subject: Subject, measure: Measure): Threshold[] {
  if (measure !== 'cpu' && measure !== 'memory') return [];
  const of = subject.kind === 'pods' ? thresholdsOfEach : thresholdsOfSum;
  return of(boundedParts(subject), measure);
}

async function draw(
  input: ChartsInput,
  store: ClusterStore,
  steps: Steps,
  signal: AbortSignal,
): Promise<Outcome> {
  const target = targetOf(input);
  const { start, step, count } = steps;
  if (!store.isConfined) {
    const few = { start, step: ((count - 1) * step) / STEPS_OF_CHECK, count: STEPS_OF_CHECK + 1 };
    const check = severalClustersQuery(target, store.inCluster);
    if ((await queryRange(store, check, few, signal)).length > 0) {
      const message = `This Prometheus holds several clusters, so their pods could be mixed up. ${SET_CLUSTER_LABEL}`;
      return { state: 'needs-cluster-label', message };
    }
  }

  const results = await Promise.all(
    queriesOf(target, store.inCluster, step).map(async ({ measure, series, promql }) => {
      const found = await queryRange(store, promql, steps, signal);
      const named = found.map(({ container, values }) => ({ name: series ?? container, values }));
      return { measure, series: named.sort((left, right) => compareText(left.name, right.name)) };
    }),
  );
  const charts = MEASURES.map((measure): Chart => ({
    measure,
    series: results.flatMap((result) => (result.measure === measure ? result.series : [])),
    thresholds: thresholdsFor(input.subject, measure),
  }));
  if (charts.every(({ series }) => series.length === 0)) {
    const narrowed = store.inCluster.map((one) => ` Only series with ${one} were asked for.`);
    return { state: 'no-data', message: NO_DATA + narrowed.join('') };
  }
  const times = Array.from({ length: count }, (_, place) => (start + place * step) * 1000);
  return { state: 'charted', message: '', times, charts };
}
