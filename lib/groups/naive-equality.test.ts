import fc from 'fast-check';
import { expect, test } from 'vitest';
import { callerWith } from '@/e2e/support/granted-caller';
import { pass, simulate } from '@/e2e/support/memory-fleet';
import { MemoryReplica, MemoryReplicas } from '@/e2e/support/memory-replicas';
import { termFor } from '@/lib/formats/query-syntax';

/*
 * A small fleet as plain objects, and what each key and term means for it, worked out without the
 * product's paths, columns or indexes.
 */

const CLUSTERS = ['a', 'b', 'c'];
const NAMESPACES = ['shop', 'pay'];
const NODES = ['n1', 'n2', 'n3'];

const cluster = fc.constantFrom(...CLUSTERS);
const maybe = (...values) => fc.constantFrom(undefined, ...values);

const container = fc.record({
  image: fc.constantFrom('registry.test/web:1', 'registry.test/web:2', 'registry.test/proxy:1'),
  securityContext: maybe({}, { privileged: true }, { privileged: false }),
  resources: maybe(
    { requests: { cpu: '250m' } },
    { requests: { cpu: '1' }, limits: { memory: '1Ki' } },
    { limits: { memory: '2Ki' } },
  ),
  env: maybe(
    [],
    [{ name: 'A', value: 'x "y" ],z' }],
    [
      { name: 'B', valueFrom: { configMapKeyRef: { name: 'one', key: 'k' } } },
      { name: 'A', value: '' },
    ],
  ),
});

const podSpec = fc.record({
  nodeName: maybe(...NODES),
  priority: maybe(5, 40, 1000),
  containers: fc
    .array(container, { minLength: 1, maxLength: 2 })
    .map((all) => all.map((one, index) => ({ name: `c${index}`, ...one }))),
  volumes: maybe(
    [{ name: 'v', configMap: { name: 'one' } }],
    [{ name: 'v', secret: { secretName: 'one' } }],
  ),
});

const objectOf = (kind, names, metadata, rest = {}) =>
  fc.record({
    cluster,
    kind: fc.constant(kind),
    isDeleted: fc.nat(5).map((luck) => luck === 0 && kind !== 'namespaces'),
    object: fc.record({
      metadata: fc.record({ name: fc.constantFrom(...names), ...metadata }),
      ...rest,
    }),
  });

const podChange = objectOf(
  'pods',
  ['p1', 'p2', 'p3', 'p10'],
  { namespace: fc.constantFrom(...NAMESPACES), annotations: maybe({ 'example.com/owner': 'Zoë' }) },
  {
    spec: podSpec,
    status: fc.record({ phase: fc.constantFrom('Succeeded', 'Failed', 'Pending') }),
  },
);
const nodeChange = objectOf('nodes', NODES, {
  labels: maybe(
    { 'topology.kubernetes.io/zone': 'east', disk: 'ssd' },
    { 'topology.kubernetes.io/zone': 'west', disk: '' },
    { 'failure-domain.beta.kubernetes.io/zone': 'old' },
  ),
});
const namespaceChange = objectOf('namespaces', NAMESPACES, {
  labels: maybe({ team: 'red' }, { team: 'blue' }),
});

const changes = fc
  .array(fc.oneof({ weight: 3, arbitrary: podChange }, nodeChange, namespaceChange), {
    minLength: 8,
    maxLength: 30,
  })
  .map((all) => JSON.parse(JSON.stringify(all)));

const byCluster = (grant) => fc.record(Object.fromEntries(CLUSTERS.map((name) => [name, grant])));

const grants = fc.record({
  pods: byCluster(fc.constantFrom('all', 'all', ['shop'], undefined)),
  nodes: byCluster(fc.constantFrom('all', 'all', undefined)),
  namespaces: byCluster(fc.constantFrom('all', 'all', undefined)),
});

const texts = (...values) => values.filter((value) => value !== undefined).map(String);
const ofContainers = (read) => (pod) => texts(...pod.spec.containers.flatMap(read));
const CORES = { '250m': 0.25, '1': 1 };

const PRIVILEGED = '.spec.containers[*].securityContext.privileged';
const LIMIT = '.spec.containers[*].resources.limits.memory';
const OWNER = '.metadata.annotations.example\\.com/owner';
const A_VALUE = '.spec.containers[*].env[?(@.name=="A")].value';

/** A key's values in a pod, or undefined where the caller may not know them. */
const KEYS = {
  cluster: (pod) => [pod.cluster],
  namespace: (pod) => [pod.metadata.namespace],
  node: (pod) => texts(pod.spec.nodeName),
  image: ofContainers((one) => one.image),
  [PRIVILEGED]: ofContainers((one) => one.securityContext?.privileged),
  [LIMIT]: ofContainers((one) => one.resources?.limits?.memory),
  [A_VALUE]: ofContainers((one) =>
    (one.env ?? []).filter(({ name }) => name === 'A').map(({ value }) => value),
  ),
  [OWNER]: (pod) => texts(pod.metadata.annotations?.['example.com/owner']),
  '.spec.priority': (pod) => texts(pod.spec.priority),
  '.spec.containers[1].name': (pod) => texts(pod.spec.containers[1]?.name),
  'node-label:disk': (pod) => pod.nodeLabels && texts(pod.nodeLabels.disk),
  zone: ({ nodeLabels }) =>
    nodeLabels &&
    texts(
      nodeLabels['topology.kubernetes.io/zone'] ??
        nodeLabels['failure-domain.beta.kubernetes.io/zone'],
    ),
  'ns-label:team': (pod) => pod.namespaceLabels && texts(pod.namespaceLabels.team),
};

const SUMS = {
  'cpu-request': (pod) =>
    pod.spec.containers.reduce((sum, one) => sum + (CORES[one.resources?.requests?.cpu] ?? 0), 0),
  [LIMIT]: (pod) => KEYS[LIMIT](pod).reduce((sum, limit) => sum + parseInt(limit) * 1024, 0),
};

const any = (key, passes) => (pod) => KEYS[key](pod)?.some(passes);
const none = (key, passes) => (pod) => KEYS[key](pod)?.every((value) => !passes(value));
const usesMap = ({ spec }) =>
  spec.volumes?.[0].configMap !== undefined ||
  spec.containers.some(({ env }) => env?.[0]?.valueFrom);

/** Whether a pod matches, or undefined if the caller may not know. */
const TERMS = {
  [`${PRIVILEGED}:true`]: any(PRIVILEGED, (value) => value === 'true'),
  [`has:${LIMIT}`]: any(LIMIT, () => true),
  [`${LIMIT}>1.5Ki`]: any(LIMIT, (value) => value === '2Ki'),
  [`${A_VALUE}:"x \\"y\\" ],z"`]: any(A_VALUE, (value) => value !== ''),
  [`has:${A_VALUE}`]: any(A_VALUE, () => true),
  [`${OWNER}:zo*`]: any(OWNER, () => true),
  '.spec.priority>=40': any('.spec.priority', (value) => Number(value) >= 40),
  'uses:cm/one': usesMap,
  'uses:Secret/one': ({ spec }) => spec.volumes?.[0].secret !== undefined,
  'node-label:disk=ssd': any('node-label:disk', (value) => value === 'ssd'),
  'node-label:disk': any('node-label:disk', () => true),
  'node-label:disk!=ssd': none('node-label:disk', (value) => value === 'ssd'),
  'zone:east,old': any('zone', (value) => value !== 'west'),
  'ns-label:team in (red,blue)': any('ns-label:team', () => true),
  'has:ns-label:team': any('ns-label:team', () => true),
  'cpu-request>=1': (pod) => SUMS['cpu-request'](pod) >= 1,
  'has:memory-limit': (pod) => KEYS[LIMIT](pod).length === pod.spec.containers.length,
};

/** Keys with several values, whose groups a term of the same key narrows. */
const NARROWED = {
  [`${PRIVILEGED}:true`]: [PRIVILEGED, (value) => value === 'true'],
  [`${LIMIT}>1.5Ki`]: [LIMIT, (value) => value === '2Ki'],
  [`${A_VALUE}:"x \\"y\\" ],z"`]: [A_VALUE, (value) => value !== ''],
};

const question = fc.record({
  terms: fc.uniqueArray(
    fc.tuple(fc.constantFrom('', '-'), fc.constantFrom(...Object.keys(TERMS))),
    {
      maxLength: 2,
      selector: ([, term]) => term.replace(/^has:|[:>].*/g, ''),
    },
  ),
  by: fc.uniqueArray(fc.constantFrom(...Object.keys(KEYS)), { maxLength: 3 }),
  sort: fc.constantFrom('zone', 'ns-label:team', '.spec.priority', 'name'),
});

class NaiveFleet {
  private readonly objects = new Map();

  apply({ cluster, kind, object, isDeleted }) {
    const key = [cluster, kind, object.metadata.namespace ?? '', object.metadata.name].join();
    if (isDeleted) this.objects.delete(key);
    else this.objects.set(key, { ...object, cluster, isPod: kind === 'pods' });
  }

  /** The matching pods that the caller may list, with the labels that they may see. */
  pods({ terms }, table) {
    const labelsOf = (kind, cluster, name) =>
      table[kind][cluster] &&
      (this.objects.get([cluster, kind, '', name].join())?.metadata.labels ?? {});
    return [...this.objects.values()]
      .filter(({ isPod, cluster, metadata }) => {
        const grant = table.pods[cluster];
        return isPod && (grant === 'all' || grant?.includes(metadata.namespace));
      })
      .map((pod) => ({
        ...pod,
        nodeLabels: labelsOf('nodes', pod.cluster, pod.spec.nodeName),
        namespaceLabels: labelsOf('namespaces', pod.cluster, pod.metadata.namespace),
      }))
      .filter((pod) => terms.every(([minus, term]) => TERMS[term](pod) === !minus));
  }

  rows(asked, table, columns) {
    const { sort } = asked;
    const sorted = (pod) => (sort === 'name' ? pod.metadata.name : (KEYS[sort](pod)?.[0] ?? ''));
    const placeOf = (pod) => [sorted(pod), pod.cluster, pod.metadata.namespace, pod.metadata.name];
    const compare = new Intl.Collator('en', { numeric: true }).compare;
    return this.pods(asked, table)
      .sort((a, b) =>
        placeOf(a)
          .map((value, at) => compare(value, placeOf(b)[at]))
          .find(Boolean),
      )
      .map((pod) => [
        ...placeOf(pod).slice(1),
        ...columns.map((key) => (KEYS[key](pod)?.length ? KEYS[key](pod).join() : null)),
      ]);
  }

  groups(asked, table) {
    const pods = this.pods(asked, table);
    const known = pods.filter((pod) => asked.by.every((key) => KEYS[key](pod)));
    const narrowings = asked.terms.flatMap(([minus, term]) =>
      !minus && NARROWED[term] ? [NARROWED[term]] : [],
    );
    const groups = {};
    for (const pod of known) {
      let choices = [[]];
      for (const key of asked.by) {
        const passes = narrowings.find(([narrowed]) => narrowed === key)?.[1] ?? (() => true);
        const values = [...new Set(KEYS[key](pod))].filter(passes);
        choices = choices.flatMap((choice) =>
          (values.length > 0 ? values : [null]).map((value) => [...choice, value]),
        );
      }
      for (const choice of choices) (groups[JSON.stringify(choice)] ??= []).push(pod);
    }
    const summary = (members) => ({
      count: members.length,
      degraded: members.filter(({ status }) => status.phase === 'Failed').length,
      sums: Object.fromEntries(
        Object.entries(SUMS).map(([key, amountOf]) => [
          key,
          members.reduce((sum, pod) => sum + amountOf(pod), 0),
        ]),
      ),
    });
    return {
      total: pods.length,
      unknown: pods.length - known.length,
      groups: Object.fromEntries(
        Object.entries(groups).map(([values, members]) => [values, summary(members)]),
      ),
    };
  }
}

const COLUMNS = [
  '.spec.containers[*].securityContext.privileged',
  'node-label:disk',
  'ns-label:team',
];

const plainRows = ({ rows }) =>
  rows.map(({ cluster, namespace, name, cells }) => [
    cluster,
    namespace,
    name,
    ...COLUMNS.map((id) => cells[id]),
  ]);

const plainGroups = ({ total, unknown, groups }) => ({
  total,
  unknown,
  groups: Object.fromEntries(
    groups.map(({ values, count, sums, health }) => [
      JSON.stringify(values),
      { count, sums, degraded: health.Degraded ?? 0 },
    ]),
  ),
});

test.each([
  ['one replica', 1, 'uid'],
  ['three shards by uid', 3, 'uid'],
  ['two shards by cluster', 2, 'cluster'],
])(
  'in %s, paths, joins and groups equal a naive evaluation under changes and permissions',
  async (_, total, by) => {
    const clusters = CLUSTERS.map((name) => simulate(name));
    const replicas = total > 1 ? new MemoryReplicas(clusters, total, by) : undefined;
    const replica = replicas?.running[0] ?? new MemoryReplica(clusters);
    const naive = new NaiveFleet();
    async function apply(some) {
      for (const change of some) {
        const { cluster, kind, object, isDeleted } = change;
        const target = clusters[CLUSTERS.indexOf(cluster)];
        const { namespace = '', name } = object.metadata;
        if (!isDeleted) target.put(kind, structuredClone(object));
        else if (target.get(kind, namespace, name)) target.remove(kind, namespace, name);
        naive.apply(change);
      }
      await pass(2500);
    }

    const round = fc.asyncProperty(
      changes,
      changes,
      grants,
      grants,
      question,
      async (first, later, before, after, asked) => {
        const caller = callerWith(CLUSTERS, before);
        if (replicas) replicas.caller = caller;
        const q = asked.terms.map((term) => term.join('')).join(' ');
        const request = { q, sort: asked.sort, fieldColumns: COLUMNS };
        await apply(first);
        const window = new AbortController();
        const { frames } = await replica.follow('pods', request, caller, window.signal);

        async function check(table) {
          const rows = naive.rows(asked, table, COLUMNS);
          expect(plainRows(await replica.rows('pods', { ...request, wait: 10 }, caller))).toEqual(
            rows,
          );
          const input = { kind: 'pods', q, by: asked.by, sum: Object.keys(SUMS), wait: 10 };
          const answer = await replica.run('groups', input, caller);
          expect(plainGroups(answer)).toEqual(naive.groups(asked, table));
          const counts = answer.groups.map(({ count }) => count);
          expect(counts).toEqual(counts.toSorted((a, b) => b - a));
          for (const { values, count } of answer.groups.slice(0, 2)) {
            const opened = [q, ...values.map((value, at) => termFor(asked.by[at], value))].join(
              ' ',
            );
            expect((await replica.rows('pods', { q: opened }, caller)).total, opened).toBe(count);
          }
          await pass(1500);
          expect(plainRows(frames.at(-1))).toEqual(rows);
        }
        try {
          await check(before);
          await apply(later);
          await check(before);
          caller.grant(after);
          await check(after);
        } finally {
          window.abort();
        }
      },
    );
    // The clusters keep what each run has left, so a failing case could not be shrunk.
    await fc.assert(round, { numRuns: 40, endOnFailure: true });
  },
);
