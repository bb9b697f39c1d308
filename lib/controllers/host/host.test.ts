import { getEventListeners } from 'node:events';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { spawnInThread } from '@/e2e/support/local-fleet';
import { eventually, MemoryFleet, simulate, pass, testClock } from '@/e2e/support/memory-fleet';
import { runnerOf } from '@/e2e/support/operations';
import { source, sourceCrd } from '@/e2e/support/sources';
import { PermanentError } from '@/lib/controllers/definition';
import { eventSource } from '@/lib/controllers/definitions/event-source';
import { EventTypes } from '@/lib/controllers/event-types';
import { listEventTypes } from '@/lib/controllers/operations';
import { serveRegistry } from '@/lib/controllers/registry/serve';
import { ControllerHost } from './host';

const CRDS = 'customresourcedefinitions.apiextensions.k8s.io';
const PINGS = 'pings.sources.example.com';

/** The event-source controller, with something done before each reconcile. */
function start(before = () => undefined, ...others) {
  const cluster = simulate('a');
  const local = new MemoryFleet([cluster]);
  const { fleet, lifetime } = local;
  const reconcile = async (key, context) => {
    await before(key, context);
    await eventSource.reconcile(key, context);
  };
  const workers = [];
  const spawn = () =>
    spawnInThread((port, signal) => {
      workers.push({ port, signal });
      serveRegistry(port, [{ ...eventSource, reconcile }, ...others], signal, {
        clock: fleet.clock,
      });
    });
  const threads = [];
  const host = new ControllerHost({
    fleet,
    readers: local.readers,
    signal: lifetime.signal,
    rules: () => undefined,
    onDeath() {},
    settings: { writeEventTypes: false },
    spawn: () => threads[threads.push(spawn()) - 1],
  });
  const eventTypes = new EventTypes(fleet, host);
  const list = runnerOf(local, listEventTypes, { eventTypes });
  cluster.put(CRDS, sourceCrd('Ping'));
  return {
    cluster,
    local,
    host,
    threads,
    workers,
    list,
    types: async () => (await list()).items.map(({ type }) => type),
    states: () => host.instances.map(({ crd, state }) => `${crd.split('.')[0]} ${state}`),
    put: (name, ...types) => cluster.put(PINGS, source('Ping', name, ...types)),
  };
}

test('a reconcile that throws is shown and retried, and stops no other key or instance', async () => {
  const calls = { flaky: 0, hopeless: 0 };
  let isBroken = true;
  const { cluster, host, put, types, states } = start(({ name }) => {
    calls[name]++;
    if (name === 'flaky' && isBroken) throw new Error('not now');
    if (name === 'hopeless' && isBroken) throw new PermanentError('never');
  });
  cluster.put(CRDS, sourceCrd('Pong'));
  for (const name of ['hopeless', 'flaky', 'sound']) put(name, name);
  await eventually(() => calls.flaky).toBeGreaterThan(5);
  await eventually(states).toEqual(['pings failing', 'pongs running']);
  await eventually(() => host.instances[0]).toMatchObject({
    failingKeys: 2,
    lastError: { name: 'flaky', message: 'not now' },
  });
  expect([await types(), calls.hopeless]).toEqual([['sound'], 1]);

  isBroken = false;
  await eventually(types).toEqual(['flaky', 'sound']);
  await eventually(() => host.instances[0].message).toBe('default/hopeless: never');
  put('hopeless', 'mended');
  await eventually(states).toEqual(['pings running', 'pongs running']);
});

test('a definition whose test throws fails for that CRD alone', async () => {
  const wants = ({ name }) => name.startsWith('pongs') && JSON.parse('{');
  const { cluster, host, states } = start(undefined, { name: 'faulty', wants });
  cluster.put(CRDS, sourceCrd('Pong', {}));
  await eventually(states).toEqual(['pings running', 'pongs failing']);
  expect([host.instances[1].message, host.workerRestarts]).toEqual([
    expect.stringContaining('JSON'),
    0,
  ]);
});

test('an instance waits for Established, and a list that hangs delays no other', async () => {
  const { cluster, host, states } = start();
  cluster.intercept(({ kindId }) => (kindId?.startsWith('slows.') ? 'hang' : undefined));
  cluster.put(CRDS, sourceCrd('Slow'));
  cluster.put(CRDS, { ...sourceCrd('Unready'), status: { conditions: [] } });
  cluster.put(CRDS, sourceCrd('Zippy'));
  await eventually(() => states().sort()).toEqual([
    'pings running',
    'slows starting',
    'unreadys starting',
    'zippys running',
  ]);
  expect(host.instances.find(({ crd }) => crd.startsWith('unready')).message).toContain(
    'established',
  );
});

test('an instance survives an outage of its cluster, and ends when the cluster is removed', async () => {
  const { cluster, local, host, put, types, list } = start();
  put('clock', 'tick');
  await eventually(async () => (await list()).coverage.complete && types()).toEqual(['tick']);
  const [{ run }] = host.instances;
  cluster.goDown();
  await eventually(() => host.instances).toMatchObject([
    { run, message: expect.stringContaining('stale') },
  ]);
  expect(await list()).toMatchObject({
    items: [{ type: 'tick' }],
    coverage: { clusters: [{ state: 'stale' }] },
  });
  put('clock', 'tock');
  cluster.comeBack();
  await eventually(types).toEqual(['tock']);
  expect(host.instances[0].run).toBe(run);

  local.fleet.setClusters([]);
  await eventually(() => [host.instances, [...host.publications.all()]]).toEqual([[], []]);
});

test('killing the worker mid-reconcile loses nothing, and neither pages nor the cluster notice', async () => {
  let isHanging = true;
  const entered = [];
  const { cluster, host, threads, put, types, states } = start(({ name }) => {
    entered.push(name);
    return name === 'late' && isHanging ? new Promise(() => undefined) : undefined;
  });
  for (const name of ['kept', 'doomed']) put(name, name);
  await eventually(types).toEqual(['doomed', 'kept']);
  put('late', 'late');
  await eventually(() => entered).toContain('late');

  const requests = () => cluster.requests.filter(({ path }) => path.endsWith('/pings')).length;
  await eventually(() => cluster.openWatches(PINGS)).toBe(1);
  const before = requests();
  threads[0].terminate();
  isHanging = false;
  cluster.remove(PINGS, 'default', 'doomed');
  const seen = [];
  await eventually(async () => seen[seen.push(await types()) - 1]).toEqual(['kept', 'late']);
  expect(seen.filter((all) => !all.includes('kept'))).toEqual([]);
  await eventually(states).toEqual(['pings running']);
  expect([host.workerRestarts, requests()]).toEqual([1, before]);
});

test('however changes of a CRD race, there is one instance and one watch, at the right version', async () => {
  const live = new Set();
  let most = 0;
  const { cluster, host, put } = start((_, { signal }) => {
    live.add(signal);
    most = Math.max(most, [...live].filter(({ aborted }) => !aborted).length);
  });
  const variant = (storage, isLabelled) => {
    const definition = sourceCrd('Ping', isLabelled ? undefined : {});
    const [v1] = definition.spec.versions;
    definition.spec.versions = ['v1', 'v2'].map((name) => ({
      ...v1,
      name,
      storage: name === storage,
    }));
    return definition;
  };
  const version = fc.constantFrom('v1', 'v2');
  const steps = fc.array(fc.tuple(version, fc.boolean(), fc.boolean(), fc.nat(60)), {
    maxLength: 8,
  });
  await fc.assert(
    fc.asyncProperty(steps, version, async (changes, last) => {
      for (const [storage, isLabelled, isRecreated, pauseMs] of changes) {
        if (isRecreated) cluster.remove(CRDS, '', PINGS);
        cluster.put(CRDS, variant(storage, isLabelled));
        put('clock', 'tick');
        await pass(pauseMs);
      }
      cluster.put(CRDS, variant(last, true));
      put('clock', 'tick');
      await eventually(() => [host.instances, cluster.openWatches(PINGS)]).toMatchObject([
        [{ state: 'running', version: last }],
        1,
      ]);
    }),
    { numRuns: 8 },
  );
  expect(most).toBe(1);
});

test('a hundred starts and stops leave no watch, timer or listener', async () => {
  let reconciles = 0;
  const { cluster, local, host, workers, put } = start(() => {
    reconciles++;
    // Leaves a retry pending at each stop.
    throw new Error('always');
  });
  put('clock', 'tick');
  const rounds = async (count) => {
    for (let round = 0; round < count; round++) {
      const before = reconciles;
      cluster.put(CRDS, sourceCrd('Ping'));
      await eventually(() => reconciles).toBeGreaterThan(before);
      cluster.put(CRDS, sourceCrd('Ping', {}));
      await eventually(() => local.fleet.caches.has(PINGS)).toBe(false);
    }
    await eventually(() => [host.instances, cluster.openWatches(PINGS)]).toEqual([[], 0]);
  };
  const signals = () => [
    local.lifetime.signal,
    workers[0].signal,
    local.fleet.clusters.get('a').connection.signal,
  ];
  const held = () => [
    testClock().pendingTimers,
    ...signals().map((signal) => getEventListeners(signal, 'abort').length),
  ];
  await rounds(1);
  const before = held();
  await rounds(100);
  // Probes and polls come and go, but a leak would be a hundred.
  await eventually(() =>
    Math.max(...held().map((count, index) => count - before[index])),
  ).toBeLessThan(5);
});

test('a worker that answers nothing for 30 s is replaced, though nothing has changed', async () => {
  const { host, workers, states } = start();
  await eventually(states).toEqual(['pings running']);
  workers[0].port.removeAllListeners('message');
  await pass(29_000);
  expect(host.workerRestarts).toBe(0);
  await pass(7000);
  expect(host.workerRestarts).toBe(1);
  await eventually(states).toEqual(['pings running']);
});

test('a new event type is signalled, and an idle host signals nothing', async () => {
  const { host, local, put, states } = start();
  await eventually(states).toEqual(['pings running']);
  await pass(5000);
  const published = [];
  host.changes.subscribe(
    () => published.push([...host.publications.all()].length),
    local.lifetime.signal,
  );
  await pass(60_000);
  expect(published).toEqual([]);
  put('clock', 'tick');
  await eventually(() => published.at(-1)).toBe(1);
});
