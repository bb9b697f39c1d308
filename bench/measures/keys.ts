import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { setTimeout } from 'node:timers/promises';
import { promisify } from 'node:util';
import type { GeneratedFleet } from '@/bench/fleet';
import type { Fleetglass } from '@/bench/fleetglass';
import {
  appName,
  clusterName,
  noise,
  podAt,
  PODS_PER_WORKLOAD,
  zoneOf,
} from '@/bench/generator/model';
import { renderPod } from '@/bench/generator/render';
import { megabytes, milliseconds, type Note, seconds } from '@/bench/report';
import { percentile, timed } from '@/bench/statistics';
import { openViewer } from '@/bench/viewer';
import { findPrograms } from '@/e2e/support/servers/programs';
import type { Groups } from '@/lib/api/features/groups';
import { listAt, textAt, valueAt } from '@/lib/kube/object';

const ROUNDS = 21;
const WAIT = 60;

/** kubectl and jq take a minute for this many clusters' pods, so a larger fleet's figure is scaled up. */
const MOST_KUBECTL_CLUSTERS = 3;

const LIMIT = '.spec.containers[*].resources.limits.memory';
const IMAGE = '.spec.containers[*].image';

const containersOf = (pod: unknown): unknown[] => listAt(pod, 'spec', 'containers');

/** Paths that lie in different parts of a pod, each with the same question asked of a parsed one. */
const FIRST_USES: [title: string, q: string, passes: (pod: unknown) => boolean][] = [
  [
    'privileged pods',
    '.spec.containers[*].securityContext.privileged:true',
    (pod) =>
      containersOf(pod).some((one) => valueAt(one, 'securityContext', 'privileged') === true),
  ],
  [
    'any probe, by `..`',
    '.spec..httpGet.path:/ready*',
    (pod) => /"httpGet":\{"path":"\/ready/.test(JSON.stringify(valueAt(pod, 'spec'))),
  ],
  [
    'a memory limit',
    `${LIMIT}:512Mi`,
    (pod) =>
      containersOf(pod).some((one) => textAt(one, 'resources', 'limits', 'memory') === '512Mi'),
  ],
  [
    'a condition, at the end of the pod',
    '.status.conditions[?(@.type=="Ready")].status:False',
    (pod) =>
      listAt(pod, 'status', 'conditions').some(
        (one) => textAt(one, 'type') === 'Ready' && textAt(one, 'status') === 'False',
      ),
  ],
  [
    'a value unique to each pod',
    '.status.containerStatuses[0].containerID:containerd://00*',
    (pod) =>
      textAt(listAt(pod, 'status', 'containerStatuses')[0], 'containerID').startsWith(
        'containerd://00',
      ),
  ],
  [
    '`uses:`',
    'uses:cm/kube-root-ca.crt',
    (pod) => JSON.stringify(valueAt(pod, 'spec', 'volumes')).includes('"kube-root-ca.crt"'),
  ],
];

const JQ =
  '[.items[] | select(any(.spec.containers[]; .securityContext.privileged == true))] | length';

type Query = Record<string, string | number | string[]>;

const LATER_USES: [title: string, path: string, query: Query][] = [
  ['a path', '/api/rows', { q: `${LIMIT}:512Mi` }],
  ['a path that is lacking', '/api/rows', { q: `-has:${LIMIT}` }],
  ['sorted by a path', '/api/rows', { sort: `-${LIMIT}` }],
  ['`uses:`', '/api/rows', { q: 'uses:cm/cart*' }],
  ['`node-label:`', '/api/rows', { q: 'node-label:topology.kubernetes.io/zone=eu-west-1a' }],
  ['`ns-label:`', '/api/rows', { q: 'ns-label:team=group-3' }],
  ['`memory-percent>90`', '/api/rows', { q: 'memory-percent>90', sort: '-memory-percent' }],
  ['groups by a path', '/api/groups', { by: LIMIT }],
  ['groups by zone', '/api/groups', { by: 'zone' }],
  ['groups by a label', '/api/groups', { by: 'label:app' }],
  ['an image by cluster', '/api/groups', { q: 'image:*cart*', by: ['image', 'cluster'] }],
  ['requests by team', '/api/groups', { by: 'ns-label:team', sum: 'cpu-request' }],
  ['usage by namespace', '/api/groups', { by: 'namespace', sum: 'memory' }],
  ['groups by node', '/api/groups', { by: 'node' }],
  [
    'four keys and two sums',
    '/api/groups',
    { by: ['cluster', 'zone', IMAGE, 'status'], sum: ['cpu', 'cpu-request'] },
  ],
];

/** Parses every pod, and answers the questions from the result. Only the parsing is timed. */
function parseAll({ shape, pods }: GeneratedFleet): { parseMs: number; totals: number[] } {
  const totals = FIRST_USES.map(() => 0);
  let parseMs = 0;
  for (let index = 0; index < pods; index++) {
    // As text from a socket, and not the pieces that it was joined from.
    const text = Buffer.from(renderPod(shape, index, 0, 1)).toString();
    const start = performance.now();
    const pod: unknown = JSON.parse(text);
    parseMs += performance.now() - start;
    FIRST_USES.forEach(([, , passes], at) => (totals[at]! += Number(passes(pod))));
  }
  return { parseMs, totals };
}

async function labelQuery(
  { shape }: GeneratedFleet,
  fleetglass: Fleetglass,
  round: number,
): Promise<number> {
  const app = appName(noise(round, 21) % (shape.podsPerCluster / PODS_PER_WORKLOAD));
  return (
    await timed(() => fleetglass.rows({ labelSelector: `app=${app}`, limit: 100 + (round % 50) }))
  )[1];
}

/** The times of label queries, sent twenty times a second for as long as the work takes. */
async function besideLabelQueries<Result>(
  fleet: GeneratedFleet,
  fleetglass: Fleetglass,
  work: () => Promise<Result>,
): Promise<[Result, number[]]> {
  const times: number[] = [];
  let isDone = false;
  const result = work().finally(() => (isDone = true));
  do {
    times.push(await labelQuery(fleet, fleetglass, times.length));
    await setTimeout(50);
  } while (!isDone);
  return [await result, times];
}

const spread = (times: number[]): string =>
  `${milliseconds(percentile(times, 0.5))}, ${milliseconds(percentile(times, 0.95))}`;

/** Field paths, joins, groups and usage: their first answers, their later ones, and what they cost others. */
export async function measureKeys(
  fleet: GeneratedFleet,
  fleetglass: Fleetglass,
  note: Note,
): Promise<void> {
  const { parseMs, totals } = parseAll(fleet);
  note('`JSON.parse` of every pod', seconds(parseMs / 1000));
  const [, quiet] = await besideLabelQueries(fleet, fleetglass, () => setTimeout(5000));
  note('A label query, median and p95', spread(quiet));

  const before = fleetglass.residentBytes();
  const meanwhile: number[] = [];
  for (const [at, [title, q]] of FIRST_USES.entries()) {
    const [[{ total, coverage }, time], times] = await besideLabelQueries(fleet, fleetglass, () =>
      timed(() => fleetglass.rows({ q, wait: WAIT })),
    );
    assert.deepEqual([total, coverage.complete], [totals[at], true], q);
    meanwhile.push(...times);
    const timesParse = time / parseMs;
    note(
      `First answer: ${title}`,
      `${seconds(time / 1000)} (${timesParse.toFixed(2)} of the parse)`,
      { timesParse },
    );
  }
  note('… a label query meanwhile', spread(meanwhile));

  await measureUsage(fleet, fleetglass, note);
  await measureLaterUses(fleet, fleetglass, note);
  note('Memory added by seven paths and usage', megabytes(fleetglass.residentBytes() - before));
  await measureKubectl(fleet, note);
}

async function measureUsage(
  fleet: GeneratedFleet,
  fleetglass: Fleetglass,
  note: Note,
): Promise<void> {
  const [[{ total, coverage }, time], first] = await besideLabelQueries(fleet, fleetglass, () =>
    timed(() => fleetglass.rows({ q: 'has:memory', wait: WAIT })),
  );
  assert.deepEqual([total, coverage.complete], [fleet.pods, true]);
  note('First round of usage', seconds(time / 1000));
  note('… a label query during that', spread(first));
  const viewer = await openViewer(fleetglass, [
    { topic: 'rows', request: { kind: 'pods', sort: '-memory' } },
  ]);
  const [, later] = await besideLabelQueries(fleet, fleetglass, () => setTimeout(45_000));
  viewer.close();
  note('… and during later rounds, with a table sorted by usage open', spread(later));
}

async function measureLaterUses(
  fleet: GeneratedFleet,
  fleetglass: Fleetglass,
  note: Note,
): Promise<void> {
  for (const [title, path, query] of LATER_USES) {
    const ask = (more: Query): Promise<Groups> =>
      fleetglass.get(path, { kind: 'pods', ...query, ...more });
    assert.ok((await ask({ wait: WAIT })).coverage.complete, title);
    const own: number[] = [];
    const labels: number[] = [];
    for (let round = 0; round < ROUNDS; round++) {
      own.push((await timed(() => ask({})))[1]);
      labels.push(await labelQuery(fleet, fleetglass, round));
    }
    const timesLabelQuery = percentile(own, 0.5) / percentile(labels, 0.5);
    const figure = `${milliseconds(percentile(own, 0.5))} (${timesLabelQuery.toFixed(1)} times a label query)`;
    note(`Later: ${title}`, figure, { timesLabelQuery });
  }
  const { groups } = await fleetglass.get<Groups>('/api/groups', { kind: 'pods', by: 'zone' });
  const counts = new Map<string | null, number>();
  for (let index = 0; index < fleet.pods; index++) {
    const zone = zoneOf(podAt(fleet.shape, index, 0).node);
    counts.set(zone, (counts.get(zone) ?? 0) + 1);
  }
  assert.deepEqual(new Map(groups.map(({ values, count }) => [values[0], count])), counts);
}

async function measureKubectl({ shape, kubeconfig }: GeneratedFleet, note: Note): Promise<void> {
  const clusters = Math.min(shape.clusters, MOST_KUBECTL_CLUSTERS);
  const script =
    'set -o pipefail; "$1" --kubeconfig "$2" --cache-dir "$2.cache" --context "$3" get pods -A -o json | jq "$4"';
  const { kubectl } = await findPrograms(['kubectl']);
  const [, time] = await timed(async () => {
    for (let cluster = 0; cluster < clusters; cluster++)
      await promisify(execFile)('bash', [
        '-c',
        script,
        'bash',
        kubectl,
        kubeconfig,
        clusterName(cluster),
        JQ,
      ]);
  });
  const scaled = clusters < shape.clusters ? `, scaled from ${clusters} clusters` : '';
  note(
    'Privileged pods by `kubectl get -o json` and `jq`',
    seconds(((time / 1000) * shape.clusters) / clusters) + scaled,
  );
}
