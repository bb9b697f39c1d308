import { setImmediate } from 'node:timers/promises';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { scratchFolder } from '@/e2e/support/kubeconfigs';
import { LocalFleet, simulate, testSignal } from '@/e2e/support/local-fleet';
import { runnerOf } from '@/e2e/support/operations';
import { batchOf } from '@/e2e/support/pod-model';
import { OPERATOR } from '@/lib/access/caller';
import { anyChange } from '@/lib/async/changes';
import * as compareOperations from '@/lib/compare/operations';
import { openDatabase } from '@/lib/database/database';
import { SavedItems } from '@/lib/database/saved-items';
import { Mutes } from '@/lib/overview/mutes';
import { overview } from '@/lib/overview/operations';
import { OverviewParts } from '@/lib/overview/part';
import { search } from '@/lib/search/operations';

const ago = (minutes) => new Date(Date.now() - minutes * 60_000).toISOString();
const LONG_AGO = ago(500_000);
const template = { spec: { containers: [{ name: 'app', image: 'app:2' }] } };

function named(name, owner = '', created = LONG_AGO) {
  const [kind, ownerName] = owner.split('/');
  const ownerReferences = owner ? [{ kind, name: ownerName, controller: true }] : undefined;
  return { name, creationTimestamp: created, ownerReferences };
}

const failedPod = (name, owner, at = LONG_AGO, reason = undefined) => ({
  metadata: named(name, owner, at),
  status: { phase: 'Failed', reason },
});

const crashingPod = (name, owner, at = LONG_AGO, lastState = undefined) => ({
  metadata: named(name, owner, at),
  status: {
    phase: 'Running',
    containerStatuses: [{ state: { waiting: { reason: 'CrashLoopBackOff' } }, lastState }],
  },
});

const job = (name, owner, type, at = LONG_AGO) => ({
  metadata: named(name, owner, at),
  status: { conditions: [{ type, status: 'True', lastTransitionTime: at }] },
});

const node = (name, ready) => ({
  metadata: named(name),
  status: { conditions: [{ type: 'Ready', status: ready, lastTransitionTime: ago(90) }] },
});

async function start(seed) {
  const [east, west] = await Promise.all([simulate('east'), simulate('west')]);
  seed(east, west);
  const local = new LocalFleet([east, west]);
  const database = openDatabase(scratchFolder(testSignal()).folder);
  const mutes = new Mutes(database, local.fleet.clock);
  const overviewParts = new OverviewParts(local.readers, testSignal());
  const read = runnerOf(local, overview, { overviewParts, mutes });
  const lines = async (request = {}) =>
    (await read(request)).problems
      .filter(({ mutedUntil }) => !mutedUntil)
      .map(({ subject, kind, count }) => `${subject} ${count} ${kind}`.trim())
      .sort();
  await expect.poll(() => local.states('pods')).toEqual(['live', 'live']);
  await expect.poll(async () => (await read()).coverage.complete).toBe(true);
  return { east, west, local, database, mutes, read, lines };
}

describe('what is broken', () => {
  test("workloads whose pods are refused are listed with the cluster's reason", async () => {
    const { read, lines } = await start((east) => {
      const status = { replicas: 0, observedGeneration: 1 };
      const managedFields = [{ manager: 'kubectl', time: ago(-5) }];
      // Both were just scaled, and only an Event tells which of them is refused.
      for (const name of ['ledger', 'just-scaled']) {
        const metadata = { ...named(name), managedFields };
        east.put('statefulsets.apps', { metadata, spec: { replicas: 2 }, status });
      }
      east.put('daemonsets.apps', {
        metadata: named('shipper'),
        status: { observedGeneration: 1, desiredNumberScheduled: 3, currentNumberScheduled: 1 },
      });
      east.put('events', {
        metadata: { name: 'refusal' },
        involvedObject: { kind: 'StatefulSet', name: 'ledger' },
        type: 'Warning',
        reason: 'FailedCreate',
        message: 'exceeded quota: compute',
        lastTimestamp: ago(1),
      });
    });
    expect(await lines()).toEqual([
      'DaemonSet/shipper 1 daemonsets.apps',
      'StatefulSet/ledger 1 statefulsets.apps',
    ]);
    expect((await read()).problems).toContainEqual(
      expect.objectContaining({ reason: 'PodsNotCreated', message: 'exceeded quota: compute' }),
    );
  });

  test('a failure that a later run or a new pod made up for is not listed', async () => {
    const first = ago(300);
    const second = ago(200);
    const third = ago(100);
    const { local, read, lines } = await start((east, west) => {
      const cronJob = (lastScheduleTime) => ({
        metadata: named('sync'),
        status: { lastScheduleTime, lastSuccessfulTime: second },
      });
      east.put('jobs.batch', job('retried', '', 'Complete'));
      east.put('pods', failedPod('retried-a', 'Job/retried'));
      const status = { observedGeneration: 1, replicas: 1, availableReplicas: 1 };
      east.put('replicasets.apps', { metadata: named('web'), status });
      east.put('pods', failedPod('web-a', 'ReplicaSet/web', first, 'Evicted'));
      east.put('pods', failedPod('alone', ''));
      east.put('jobs.batch', job('by-hand', 'CronJob/sync', 'Failed', first));
      east.put('pods', failedPod('by-hand-a', 'Job/by-hand', first));
      east.put('cronjobs.batch', cronJob(second));
      west.put('cronjobs.batch', cronJob(third));
      for (const cluster of [east, west]) {
        cluster.put('jobs.batch', job('sync-29000001', 'CronJob/sync', 'Failed', first));
        cluster.put('pods', failedPod('sync-29000001-a', 'Job/sync-29000001', first));
      }
      west.put('jobs.batch', job('sync-29000003', 'CronJob/sync', 'Failed', third));
    });
    expect(await lines()).toEqual([
      'CronJob/sync 1 cronjobs.batch',
      'CronJob/sync 1 jobs.batch',
      'Pod/alone 1 pods',
    ]);
    for (const { kind, q, since, subject } of (await read()).problems) {
      expect((await local.read(kind, { q })).total).toBe(1);
      expect(since).toBe(subject === 'Pod/alone' ? LONG_AGO : third);
    }
  });

  test('a failed Job is listed while its owner is Healthy, or if it outlasted a good run', async () => {
    const { lines } = await start((east) => {
      const status = { observedGeneration: 1, replicas: 1, readyReplicas: 1, updatedReplicas: 1 };
      east.put('statefulsets.apps', { metadata: named('db'), status });
      east.put('jobs.batch', job('backup', 'StatefulSet/db', 'Failed'));
      east.put('pods', failedPod('backup-a', 'Job/backup'));
      const times = { lastScheduleTime: ago(200), lastSuccessfulTime: ago(190) };
      east.put('cronjobs.batch', { metadata: named('sync'), status: times });
      const overlapping = job('sync-29000002', 'CronJob/sync', 'Failed', ago(100));
      overlapping.metadata.creationTimestamp = ago(200);
      east.put('jobs.batch', overlapping);
    });
    expect(await lines()).toEqual([
      'CronJob/sync 1 jobs.batch',
      'Job/backup 1 pods',
      'StatefulSet/db 1 jobs.batch',
    ]);
  });

  test("without the classes, a claim's Event says that it waits", async () => {
    const { local, lines } = await start((east) => {
      for (const name of ['unused', 'mistyped']) {
        const spec = { storageClassName: name };
        east.put('persistentvolumeclaims', { metadata: named(name), spec });
      }
      east.put('events', {
        metadata: { name: 'waiting' },
        involvedObject: { kind: 'PersistentVolumeClaim', name: 'unused' },
        reason: 'WaitForFirstConsumer',
      });
    });
    const resourceSelectors = ['Pod', 'PersistentVolumeClaim', 'Event'].map((kind) => ({
      apiVersion: 'v1',
      kind,
    }));
    local.fleet.setRegistries([{ targetCluster: {}, resourceSelectors }]);
    await expect.poll(lines).toEqual(['PersistentVolumeClaim/mistyped 1 persistentvolumeclaims']);
  });

  test('the first request that waits has the kinds that it starts to cache', async () => {
    const east = await simulate('east');
    const conditions = [{ type: 'AbleToScale', status: 'False', reason: 'FailedGetScale' }];
    east.put('horizontalpodautoscalers.autoscaling', {
      metadata: named('web'),
      status: { conditions },
    });
    east.put('persistentvolumeclaims', { metadata: named('a'), spec: { storageClassName: 'no' } });
    const local = new LocalFleet([east]);
    await expect.poll(() => local.states('persistentvolumeclaims')).toEqual(['live']);
    await expect.poll(() => local.fleet.clusters.get('east').isDiscovering).toBe(false);
    const overviewParts = new OverviewParts(local.readers, testSignal());
    const mutes = { of: () => [], changes: anyChange() };
    const { problems } = await runnerOf(local, overview, { overviewParts, mutes })({ wait: 30 });
    expect(problems.map(({ reason }) => reason).sort()).toEqual(['FailedGetScale', 'Pending']);
  });

  test('a claim is not stuck while its class waits for a consumer', async () => {
    const { lines } = await start((east) => {
      const classes = 'storageclasses.storage.k8s.io';
      east.put(classes, { metadata: { name: 'lazy' }, volumeBindingMode: 'WaitForFirstConsumer' });
      east.put(classes, { metadata: { name: 'eager' }, volumeBindingMode: 'Immediate' });
      const claim = (name, storageClassName, annotations = {}) =>
        east.put('persistentvolumeclaims', {
          metadata: { ...named(name), annotations },
          spec: { storageClassName },
          status: { phase: 'Pending' },
        });
      claim('unused', 'lazy');
      claim('wanted', 'lazy', { 'volume.kubernetes.io/selected-node': 'a' });
      claim('unmatched', 'eager');
      claim('mistyped', 'lasy');
    });
    await expect
      .poll(async () => (await lines()).map((line) => line.split(/[/ ]/)[1]))
      .toEqual(['mistyped', 'unmatched', 'wanted']);
  });

  test('an autoscaler at its limit and a pod that runs out of memory say so', async () => {
    const { local, read } = await start((east) => {
      const conditions = [
        { type: 'AbleToScale', status: 'True', lastTransitionTime: ago(1) },
        { type: 'ScalingLimited', status: 'True', reason: 'TooManyReplicas' },
      ];
      const autoscaler = { metadata: named('web'), status: { conditions } };
      east.put('horizontalpodautoscalers.autoscaling', autoscaler);
      const killed = { terminated: { exitCode: 137, reason: 'OOMKilled' } };
      east.put('pods', crashingPod('greedy', '', LONG_AGO, killed));
    });
    const reasons = (await read()).problems.map(({ reason }) => reason);
    expect(reasons.sort()).toEqual(['AtMaxReplicas', 'OOMKilled']);
    for (const q of ['reason:OOMKilled', 'reason:CrashLoopBackOff']) {
      expect(await local.names('pods', { q })).toEqual(['east/greedy']);
    }
  });

  test('lost nodes and the widest failures are on the first page, and the next has the rest', async () => {
    const { read } = await start((east) => {
      east.put('nodes', node('lost', 'Unknown'));
      for (let at = 0; at < 250; at++) east.put('pods', crashingPod(`new-${at}`, '', ago(1)));
      for (let at = 0; at < 5; at++) east.put('pods', crashingPod(`db-${at}`, 'StatefulSet/db'));
    });
    const first = await read();
    const second = await read({ offset: 200 });
    expect([first.total, first.problems.length, second.problems.length]).toEqual([252, 200, 52]);
    expect(first.problems[0].subject).toBe('Node/lost');
    expect(first.problems.map(({ subject }) => subject)).toContain('StatefulSet/db');
    expect(new Set([...first.problems, ...second.problems].map(({ key }) => key)).size).toBe(252);
  });
});

describe('a mute', () => {
  test('covers the nodes that were on its line, and no other', async () => {
    const { east, mutes, read, lines } = await start((east) => {
      for (const name of ['a', 'b']) east.put('nodes', node(name, 'False'));
    });
    mutes.set({ key: (await read()).problems[0].key, minutes: 60 }, OPERATOR);
    expect(await lines()).toEqual([]);
    east.put('nodes', node('b', 'True'));
    await expect.poll(async () => (await read()).problems[0].count).toBe(1);
    expect(await lines()).toEqual([]);
    east.put('nodes', node('c', 'False'));
    await expect.poll(lines).toEqual(['2 nodes']);
  });

  test('covers as many pods in the same clusters, whatever their names', async () => {
    const { east, mutes, read, lines } = await start((...clusters) => {
      for (const one of clusters) one.put('pods', crashingPod('a', 'DaemonSet/agent'));
    });
    const mute = async (cluster, minutes) =>
      mutes.set({ key: (await read({ cluster })).problems[0].key, minutes }, OPERATOR);
    await mute('east', 60);
    expect(await lines({ cluster: 'east' })).toEqual([]);
    expect(await lines()).toEqual(['DaemonSet/agent 2 pods']);
    await mute('west', 60);
    expect(await lines()).toEqual([]);

    east.put('pods', crashingPod('b', 'DaemonSet/agent'));
    await expect.poll(lines).toEqual(['DaemonSet/agent 3 pods']);
    east.remove('pods', 'default', 'a');
    await expect.poll(lines).toEqual([]);
    await mute('west', 0);
    expect([await lines({ cluster: 'east' }), await lines()]).toEqual([
      [],
      ['DaemonSet/agent 2 pods'],
    ]);
  });

  test('that release 0.1 stored keeps to the one node that it first meets', async () => {
    const { east, database, lines } = await start((east) => east.put('nodes', node('a', 'False')));
    const key = 'nodes   Degraded NotReady';
    new SavedItems(database, 'mutes').put(OPERATOR.id, key, { key, until: ago(-60) });
    expect(await lines()).toEqual([]);
    east.put('nodes', node('b', 'False'));
    east.put('nodes', node('a', 'True'));
    await expect.poll(lines).toEqual(['Node/b 1 nodes']);
  });
});

test('a long search lets other work run, and answers for the rows as they are when it ends', async () => {
  const { local } = await start((east) => {
    for (const name of ['kept', 'gone']) east.put('pods', crashingPod(`web-${name}`));
  });
  // Every step seems to have taken a second.
  let clock = 0;
  const now = vi.spyOn(performance, 'now').mockImplementation(() => (clock += 1000));
  onTestFinished(() => now.mockRestore());
  const { store } = local.fleet.caches.find('pods');
  const answer = runnerOf(local, search)({ q: 'w e b kind:pods' });
  for (let turn = 0; turn < 5; turn++) await setImmediate();
  const pod = { cluster: 'east', namespace: 'default', labels: {}, minutesOld: 0, version: 9 };
  const gone = store.table.uid.read(store.table.find({ ...pod, name: 'web-gone' }));
  store.apply(
    batchOf([
      { ...pod, name: 'web-gone', uid: gone, isDeleted: true },
      { ...pod, name: 'zzz', uid: 'takes-its-slot' },
      { ...pod, name: 'web-new', uid: 'new' },
    ]),
  );
  expect((await answer).items.map(({ name }) => name)).toEqual(['web-kept', 'web-new']);
});

test('a release has landed only where every pod is updated', async () => {
  const { local } = await start((east) => {
    const set = (name, updateStrategy, updatedReplicas) =>
      east.put('statefulsets.apps', {
        metadata: { name },
        spec: { replicas: 2, updateStrategy, template },
        status: { observedGeneration: 1, replicas: 2, readyReplicas: 2, updatedReplicas },
      });
    set('manual', { type: 'OnDelete' }, undefined);
    set('canary', { rollingUpdate: { partition: 1 } }, 1);
    set('done', { type: 'OnDelete' }, 2);
    const containerStatuses = [
      'docker.io/library/app@sha256:aa',
      'mesh.example/proxy@sha256:bb',
    ].map((imageID) => ({ imageID }));
    east.put('pods', {
      metadata: named('done-0', 'StatefulSet/done'),
      status: { phase: 'Running', containerStatuses },
    });
    east.put('daemonsets.apps', {
      metadata: { name: 'agent' },
      spec: { updateStrategy: { type: 'OnDelete' }, template },
      status: {
        observedGeneration: 1,
        desiredNumberScheduled: 2,
        numberReady: 2,
        numberAvailable: 2,
      },
    });
  });
  const grid = await runnerOf(local, compareOperations.releases)();
  expect(grid.rows.map(({ name, cells: [cell] }) => [name, cell.standing, cell.updated])).toEqual([
    ['agent', 'unready', 0],
    ['canary', 'unready', 1],
    ['manual', 'unready', 0],
    ['done', 'landed', 2],
  ]);
  expect(grid.rows.map(({ cells }) => cells[0].digests)).toEqual([[], [], [], ['sha256:aa']]);
});

test('replicas are drift unless an autoscaler sets them', async () => {
  const { local } = await start((...clusters) =>
    clusters.forEach((cluster, at) => {
      for (const name of ['scaled', 'fixed']) {
        cluster.put('deployments.apps', {
          metadata: { name },
          spec: { replicas: 2 + at, template },
        });
      }
      cluster.put('horizontalpodautoscalers.autoscaling', {
        metadata: { name: 'any' },
        spec: { scaleTargetRef: { kind: 'Deployment', name: 'scaled' } },
      });
    }),
  );
  const compare = runnerOf(local, compareOperations.compare);
  const variants = async (name) => {
    const request = { kind: 'deployments.apps', namespace: 'default', name, wait: 30 };
    return (await compare(request)).variants.length;
  };
  expect([await variants('scaled'), await variants('fixed')]).toEqual([1, 2]);
});
