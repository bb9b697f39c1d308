import assert from 'node:assert/strict';
import type { RealFleet } from '@/bench/fleet';
import type { Fleetglass } from '@/bench/fleetglass';
import { appName, clusterName, nodeName, suffix } from '@/bench/generator/model';
import { customKind } from '@/bench/generator/real/crds';
import { DEPLOYMENTS_PER_NAMESPACE, namespaceName } from '@/bench/generator/real/model';
import { milliseconds, seconds, type Note } from '@/bench/report';
import { percentile, timed } from '@/bench/statistics';
import { openViewer } from '@/bench/viewer';
import { post } from '@/e2e/support/product/actions';
import { kubeconfigFrom, kubectlWith } from '@/e2e/support/product/gateway';

const ROUNDS = 7;

type Query = Record<string, string | number>;

const deployment = (round: number): Query => ({
  kind: 'deployments',
  namespace: namespaceName(Math.floor(round / DEPLOYMENTS_PER_NAMESPACE)),
  name: appName(round),
});
const inCluster = (round: number): Query => ({ ...deployment(round), cluster: clusterName(round) });
const node = (round: number): Query => ({
  cluster: clusterName(0),
  kind: 'nodes',
  name: nodeName(round % 3),
});
const crd = (round: number): Query => {
  const { resource, group } = customKind(round % 2);
  return { kind: 'crds', name: `${resource}.${group}` };
};
/** Makes each round's request differ, so that no answer can be reused. */
const paged = (round: number): Query => ({ offset: round });

type Read = [title: string, path: string, query?: (round: number) => Query];

const ROUTES: Read[] = [
  ['pods', '/api/rows', (round) => ({ kind: 'pods', offset: round })],
  [
    'pods, a middle page by name',
    '/api/rows',
    (round) => ({ kind: 'pods', sort: 'name', offset: 15_000 + round }),
  ],
  ['ReplicaSets by age', '/api/rows', (round) => ({ kind: 'rs', sort: 'age', offset: round })],
  ['ReplicaSets by a word', '/api/rows', (round) => ({ kind: 'rs', q: appName(round) })],
  ['Events by a word', '/api/rows', (round) => ({ kind: 'events', q: appName(round) })],
  [
    'a new field path',
    '/api/rows',
    (round) => ({ kind: 'pods', q: `has:.spec.containers[${round}].name`, wait: 60 }),
  ],
  ['by zone', '/api/rows', (round) => ({ kind: 'pods', sort: 'zone', offset: round })],
  [
    'by usage',
    '/api/rows',
    (round) => ({ kind: 'pods', sort: '-memory', offset: round, wait: 60 }),
  ],
  ['by image', '/api/groups', () => ({ kind: 'pods', by: 'image' })],
  [
    'requests by team',
    '/api/groups',
    () => ({ kind: 'pods', by: 'ns-label:team', sum: 'cpu-request' }),
  ],
  ['by workload', '/api/groups/export', () => ({ kind: 'pods', by: 'workload' })],
  ['`uses:`', '/api/search', (round) => ({ q: `uses:cm/${appName(round)}*` })],
  ['', '/api/overview', paged],
  ['a name', '/api/search', (round) => ({ q: appName(round) })],
  ['two letters', '/api/search', (round) => ({ q: suffix(2, round, 32) })],
  ['', '/api/search/export', (round) => ({ q: appName(round) })],
  ['', '/api/releases', paged],
  ['a Deployment', '/api/compare', deployment],
  ['a CRD', '/api/compare', crd],
  ['', '/api/graph', inCluster],
  ['', '/api/object', inCluster],
  ['a node, with one round trip', '/api/usage', node],
  ['', '/api/interpret/object', inCluster],
  [
    '',
    '/api/completions',
    (round) => ({ kind: 'rs', key: 'label', prefix: `app=${suffix(1, round, 33)}` }),
  ],
  ['all pods', '/api/export', () => ({ kind: 'pods' })],
  ['', '/api/changes', paged],
  ...[
    'clusters',
    'kinds',
    'cache',
    'access',
    'audit',
    'controllers',
    'event-types',
    'forwards',
    'interpreters',
    'registries',
    'views',
  ].map((name): Read => ['', `/api/${name}`]),
  ['', '/metrics'],
  ['', '/k8s/apis'],
  ['500 of them', '/k8s/api/v1/pods', () => ({ limit: 500 })],
  [
    'by label',
    '/k8s/apis/apps/v1/replicasets',
    (round) => ({ labelSelector: `app=${appName(round)}` }),
  ],
];

const FORTY_CLUSTERS = Array.from({ length: 40 }, (_, cluster) => clusterName(cluster));

/** What a command would run in. A namespace has 25 pods in each cluster. */
const EXEC_PREVIEWS: [title: string, request: (round: number) => object][] = [
  ['a Deployment', (round) => ({ targets: [inCluster(round)] })],
  [
    'a Deployment in 40 clusters',
    (round) => ({
      query: { kind: 'deployments', q: `name:${appName(round)}`, cluster: FORTY_CLUSTERS },
    }),
  ],
  [
    '1,000 pods',
    (round) => ({
      query: { kind: 'pods', namespace: [namespaceName(round % 4)], cluster: FORTY_CLUSTERS },
    }),
  ],
];

const TOPICS: [topic: string, request?: (round: number) => Query][] = [
  ['rows', (round) => ({ kind: 'pods', offset: round })],
  ['readable', (round) => ({ kind: 'pods', namespace: namespaceName(round) })],
  ['groups', (round) => ({ kind: 'pods', by: 'workload', q: `restarts<${round + 9}` })],
  ['overview', paged],
  ['search', (round) => ({ q: appName(round) })],
  ['releases', paged],
  ['compare', deployment],
  ['graph', inCluster],
  ['changes', paged],
  ['audit', paged],
  ...[
    'fleet',
    'cache',
    'access',
    'views',
    'controllers',
    'interpreters',
    'registries',
    'forwards',
  ].map((name): [string] => [name]),
];

async function medianOf(
  rounds: number,
  work: (round: number) => Promise<unknown>,
): Promise<string> {
  const times = [];
  for (let round = 0; round < rounds; round++) times.push((await timed(() => work(round)))[1]);
  return milliseconds(percentile(times, 0.5));
}

/** Times each read to its last byte, and each stream topic to its first event. */
export async function measureRoutes(fleetglass: Fleetglass, note: Note): Promise<void> {
  for (const [title, path, query] of ROUTES) {
    const figure = await medianOf(ROUNDS, async (round) => {
      const pairs = Object.entries(query?.(round) ?? {}).map(([key, value]) => [key, `${value}`]);
      const response = await fleetglass.fetch(`${path}?${new URLSearchParams(pairs)}`);
      assert(response.ok, `${path}: ${response.ok || (await response.text())}`);
      await response.arrayBuffer();
    });
    note(`\`${path}\`${title && `, ${title}`}`, figure);
  }
  for (const [title, request] of EXEC_PREVIEWS) {
    const figure = await medianOf(ROUNDS, async (round) => {
      const response = await post(fleetglass, '/api/exec/preview', request(round));
      const text = await response.text();
      assert(response.ok && text.includes('"uid"'), text);
    });
    note(`\`/api/exec/preview\`, ${title}`, figure);
  }
  for (const [topic, request] of TOPICS) {
    const open = async (round: number): Promise<void> =>
      (await openViewer(fleetglass, [{ topic, request: request?.(round) }])).close();
    // An equal subscription would be given the answer that still lingers.
    note(`Topic \`${topic}\``, await medianOf(request ? ROUNDS : 1, open));
  }
}

/** Times real kubectl from its start to its exit, with its discovery cached. */
export async function measureKubectl(
  { pods, shape }: RealFleet,
  fleetglass: Fleetglass,
  note: Note,
  when = '',
): Promise<void> {
  const lifetime = new AbortController();
  const kubectl = await kubectlWith(await kubeconfigFrom(fleetglass), lifetime.signal);
  const commands: [command: string, lines: number][] = [
    ['get pods -A', pods],
    ['get deployments -A -o wide', shape.clusters * shape.deployments],
    ['get nodes', shape.clusters * shape.nodes],
    ['get crds', shape.clusters * shape.crds],
  ];
  await kubectl('api-resources');
  for (const [command, lines] of when ? commands.slice(0, 1) : commands) {
    const [output, time] = await timed(() => kubectl(command));
    assert.equal(output.trim().split('\n').length, lines + 1, output.slice(0, 500));
    note(`\`kubectl ${command}\`${when}`, seconds(time / 1000), { kubectl: time });
  }
  lifetime.abort();
}
