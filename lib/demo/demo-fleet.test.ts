import { expect, onTestFinished, test, vi } from 'vitest';
import { sampleOf } from '@/lib/kube/metrics';
import { kindId } from '@/lib/kube/reference';
import { startDemoFleet } from './demo-fleet';
import { builtInKinds } from './server/kinds';
import { EVENT_LIMIT } from './world/site';

const CRDS = 'customresourcedefinitions.apiextensions.k8s.io';
const OPENING = Date.UTC(2026, 0, 1);

async function start(options = {}, opening = OPENING) {
  const running = new AbortController();
  onTestFinished(() => running.abort());
  let time = opening;
  const settings = { animate: false, podsPerCluster: 70, now: () => time, ...options };
  const fleet = await startDemoFleet(settings, running.signal);
  const clusters = fleet.clusters.map(({ cluster }) => cluster);
  const play = (seconds) => {
    for (let count = 0; count < seconds; count++) {
      time += 1000;
      fleet.tick();
    }
  };
  const all = (kind) => clusters.flatMap((cluster) => cluster.list(kind));
  return { fleet, clusters, play, all, running };
}

function everything(cluster) {
  const custom = cluster.list(CRDS).map(({ metadata }) => metadata.name);
  return [...builtInKinds().map(kindId), ...custom].flatMap((kind) => cluster.list(kind));
}

const isReady = (pod) =>
  pod.status.conditions.some(({ type, status }) => type === 'Ready' && status === 'True');
const waitingFor = (pod) => pod.status.containerStatuses?.[0].state.waiting?.reason;

function expectConsistent(cluster) {
  const objects = everything(cluster);
  const uids = new Set(objects.map(({ metadata }) => metadata.uid));
  const paths = new Set(
    objects.map(({ kind, metadata }) => `${kind}/${metadata.namespace ?? ''}/${metadata.name}`),
  );
  const ofKind = (...kinds) => objects.filter(({ kind }) => kinds.includes(kind));
  const childrenOf = (owner) =>
    objects.filter(({ metadata }) => metadata.ownerReferences?.[0].uid === owner.metadata.uid);
  const podsOf = (owner) =>
    childrenOf(owner)
      .flatMap((child) => (child.kind === 'Pod' ? child : childrenOf(child)))
      .filter(({ metadata }) => !metadata.deletionTimestamp);

  expect(uids.size).toBe(objects.length);
  const references = objects.flatMap(
    (object) => object.involvedObject ?? object.metadata.ownerReferences ?? [],
  );
  expect(references.filter(({ uid }) => !uids.has(uid))).toEqual([]);

  const needed = ofKind('Pod').flatMap(({ metadata: { namespace }, spec }) => [
    `Namespace//${namespace}`,
    ...(spec.nodeName ? [`Node//${spec.nodeName}`] : []),
    ...spec.volumes.flatMap(({ configMap, persistentVolumeClaim: claim }) => [
      ...(configMap ? [`ConfigMap/${namespace}/${configMap.name}`] : []),
      ...(claim ? [`PersistentVolumeClaim/${namespace}/${claim.claimName}`] : []),
    ]),
  ]);
  expect(needed.filter((path) => !paths.has(path))).toEqual([]);
  const sinks = objects.flatMap(({ metadata, spec }) => {
    const { kind, name, namespace = metadata.namespace } = spec?.sink?.ref ?? {};
    return kind ? `${kind}/${namespace}/${name}` : [];
  });
  expect(sinks.length).toBeGreaterThan(0);
  expect(sinks.filter((path) => !paths.has(path))).toEqual([]);
  const addresses = ofKind('Pod').flatMap(({ status }) => status.podIP ?? []);
  expect(new Set(addresses).size).toBe(addresses.length);

  for (const owner of ofKind('Deployment', 'ReplicaSet', 'StatefulSet', 'DaemonSet')) {
    const { replicas, readyReplicas, currentNumberScheduled, numberReady } = owner.status;
    const claimed = [replicas ?? currentNumberScheduled ?? 0, readyReplicas ?? numberReady ?? 0];
    const pods = podsOf(owner);
    expect(claimed, owner.metadata.name).toEqual([pods.length, pods.filter(isReady).length]);
  }
}

test('the default fleet has six labelled clusters and opens with every trouble on show', async () => {
  const { fleet, clusters, all } = await start({ podsPerCluster: undefined });
  expect(clusters).toHaveLength(6);
  expect(clusters[0].name).toBe('prod-eu-1');
  expect(fleet.clusters[0].labels).toEqual({ env: 'prod', region: 'eu', provider: 'aws' });
  const pods = all('pods');
  expect(pods.map(waitingFor)).toEqual(
    expect.arrayContaining(['CrashLoopBackOff', 'ImagePullBackOff', 'ContainerCreating']),
  );
  expect(pods.filter(({ spec }) => !spec.nodeName)).toHaveLength(1);
  expect(all('nodes').filter((node) => !isReady(node))).toHaveLength(1);
  expect(clusters.map((cluster) => cluster.list(CRDS).length)).toEqual([7, 7, 5, 7, 5, 5]);
  const systemUids = clusters.map((c) => c.get('namespaces', '', 'kube-system').metadata.uid);
  expect(new Set(systemUids).size).toBe(6);
  clusters.forEach(expectConsistent);
});

test('usage agrees with the story: a leak climbs, nodes sum their pods, and one cluster has none', async () => {
  const { clusters, play } = await start({ clusters: 3 });
  const ask = ({ url, token }, path) =>
    fetch(`${url}/apis/metrics.k8s.io/v1beta1/${path}`, {
      headers: { authorization: `Bearer ${token}` },
    });
  const memoryOf = async (path) =>
    (await (await ask(clusters[0], path)).json()).items.map((item) => sampleOf(item).memory);
  const sum = (amounts) => amounts.reduce((total, one) => total + one, 0);
  const system = (sum(await memoryOf('nodes')) - sum(await memoryOf('pods'))) / 2 ** 30;
  expect(system).toBeGreaterThan(0);
  expect(system).toBeLessThan(2 * clusters[0].list('nodes').length);
  expect((await ask(clusters[2], 'pods')).status).toBe(404);

  const leaking = async () =>
    Math.max(...(await memoryOf('pods?labelSelector=app=fraud-check'))) / 2 ** 29;
  play(11);
  const before = await leaking();
  expect(before).toBeGreaterThan(0.9);
  play(300);
  expect(await leaking()).toBeGreaterThan(before);
  expect(await leaking()).toBeLessThan(1);
});

test('a seed decides names, uids and the story, whatever the time', async () => {
  async function story(seed, opening) {
    const { clusters, play } = await start({ seed, clusters: 2 }, opening);
    play(150);
    const objects = clusters.flatMap(everything);
    return objects.map(({ metadata: { name, uid, resourceVersion } }) =>
      [name, uid, resourceVersion].join(),
    );
  }
  const first = await story(5, OPENING);
  expect(await story(5, OPENING + 123_456_789)).toEqual(first);
  expect(await story(6, OPENING)).not.toEqual(first);
});

test('statuses agree with pods while a rollout is always under way and restarts climb', async () => {
  const { clusters, play, all } = await start({ clusters: 2 });
  const restarts = () =>
    Math.max(...all('pods').map(({ status }) => status.containerStatuses?.[0].restartCount ?? 0));
  const checkouts = () => clusters.map((c) => c.get('deployments.apps', 'shop', 'checkout'));
  const before = restarts();
  for (let round = 0; round < 40; round++) {
    play(3);
    clusters.forEach(expectConsistent);
    const reasons = checkouts().map(({ status }) => status.conditions[1].reason);
    expect(reasons).toContain('ReplicaSetUpdated');
  }
  expect(restarts()).toBe(before + 4);
  for (const { spec } of checkouts()) {
    expect(spec.template.spec.containers[0].image).not.toMatch(/:4\.[67]\.0$/);
  }
});

test('a bad image of cart crashes in two clusters, until a visitor puts the old one back', async () => {
  const { clusters, play } = await start({ clusters: 3 });
  const path = '/apis/apps/v1/namespaces/shop/deployments/cart';
  const { template } = clusters[0].get('deployments.apps', 'shop', 'cart').spec;
  const crashing = (cluster) =>
    cluster
      .list('pods')
      .some((pod) => pod.metadata.labels.app === 'cart' && waitingFor(pod) === 'CrashLoopBackOff');
  play(40);
  expect(clusters.map(crashing)).toEqual([true, true, false]);

  const write = (method, body) =>
    fetch(clusters[0].url + path, {
      method,
      body: JSON.stringify(body),
      headers: {
        authorization: `Bearer ${clusters[0].token}`,
        'content-type': 'application/merge-patch+json',
      },
    });
  await write('PATCH', {
    metadata: { labels: { mended: 'yes' } },
    spec: { template, replicas: 3 },
  });
  play(60);
  expect(clusters.map(crashing)).toEqual([false, true, false]);
  expect(clusters[0].get('deployments.apps', 'shop', 'cart')).toMatchObject({
    metadata: { labels: { mended: 'yes' } },
    status: { replicas: 3, updatedReplicas: 3, readyReplicas: 3 },
  });
  clusters.forEach(expectConsistent);

  await write('DELETE');
  play(5);
  expect(clusters[0].list('pods').filter(({ metadata }) => metadata.labels.app === 'cart')).toEqual(
    [],
  );
  clusters.forEach(expectConsistent);
});

test("a visitor's suspension, trigger and drain hold while the story goes on", async () => {
  const { clusters, play } = await start({ clusters: 1 });
  const [cluster] = clusters;
  const send = (method, path, body?) =>
    fetch(cluster.url + path, {
      method,
      body: JSON.stringify(body),
      headers: {
        authorization: `Bearer ${cluster.token}`,
        'content-type': 'application/merge-patch+json',
      },
    });
  const { apiVersion, kind, metadata } = cluster
    .list('cronjobs.batch')
    .find(({ spec }) => !spec.suspend);
  const { namespace, name, uid } = metadata;
  const batch = `/apis/batch/v1/namespaces/${namespace}`;
  const jobs = () =>
    cluster.list('jobs.batch').filter((job) => job.metadata.ownerReferences[0].uid === uid);
  const before = jobs().map((job) => job.metadata.name);
  await send('PATCH', `${batch}/cronjobs/${name}`, { spec: { suspend: true } });
  const ownerReferences = [{ apiVersion, kind, name, uid, controller: true }];
  await send('POST', `${batch}/jobs`, { metadata: { name: 'manual', namespace, ownerReferences } });

  const node = cluster.list('nodes')[0].metadata.name;
  const replaceable = async () => {
    const { items } = await (
      await send('GET', `/api/v1/pods?fieldSelector=spec.nodeName=${node}`)
    ).json();
    return items
      .map((pod) => pod.metadata)
      .filter((pod) => pod.ownerReferences[0].kind === 'ReplicaSet');
  };
  await send('PATCH', `/api/v1/nodes/${node}`, { spec: { unschedulable: true } });
  const evicted = await replaceable();
  expect(evicted).not.toEqual([]);
  for (const pod of evicted)
    await send('POST', `/api/v1/namespaces/${pod.namespace}/pods/${pod.name}/eviction`, {});

  play(600);
  expect(await replaceable()).toEqual([]);
  expect(jobs().filter((job) => !before.includes(job.metadata.name))).toMatchObject([
    { metadata: { name: 'manual' }, status: { succeeded: 1 } },
  ]);
  expect(cluster.get('cronjobs.batch', namespace, name).spec.suspend).toBe(true);
});

test('the third cluster drops out for twenty seconds in every two minutes', async () => {
  const { clusters, play } = await start({ clusters: 3 });
  const answers = (cluster) =>
    fetch(`${cluster.url}/version`).then(
      () => true,
      () => false,
    );
  const seen = [];
  for (const seconds of [44, 1, 19, 1, 100]) {
    play(seconds);
    seen.push(await answers(clusters[2]));
  }
  expect(seen).toEqual([true, false, false, true, false]);
  expect(await answers(clusters[0])).toBe(true);
});

test('a source kind spreads over three clusters and is removed again, every minute', async () => {
  const { clusters, play, all } = await start();
  const kind = 'bucketsources.storage.example.com';
  const seen = [];
  for (const seconds of [9, 1, 10, 20, 10, 20]) {
    play(seconds);
    seen.push([clusters.filter((one) => one.get(CRDS, '', kind)).length, all(kind).length]);
    clusters.forEach(expectConsistent);
  }
  expect(seen.map(([definitions]) => definitions)).toEqual([0, 1, 3, 2, 0, 1]);
  expect(seen.map(([, sources]) => sources)).toEqual([0, 2, 6, 4, 0, 2]);
  const { metadata, status } = clusters[3].get(CRDS, '', kind);
  expect(metadata.labels).toEqual({ 'duck.knative.dev/source': 'true' });
  expect(status.conditions[1]).toMatchObject({ type: 'Established', status: 'True' });
});

test('an hour of the story leaves even the smallest fleet bounded and consistent', async () => {
  const { clusters, play } = await start({ clusters: 1, podsPerCluster: 1 });
  const size = () => everything(clusters[0]).filter(({ kind }) => kind !== 'Event').length;
  const before = size();
  play(3600);
  expect(size()).toBeLessThan(before + 25);
  expect(clusters[0].list('events').length).toBeLessThanOrEqual(EVENT_LIMIT);
  expectConsistent(clusters[0]);
});

test('a fleet has the size it was asked for', async () => {
  const { clusters } = await start({ clusters: 8, podsPerCluster: 90 });
  expect(clusters[7].name).toBe('prod-us-2');
  expect(clusters[7].list('pods')).toHaveLength(90);
  await expect(start({ clusters: 0 })).rejects.toThrow('at least 1');
});

test('an animated fleet moves by itself, and aborting leaves no timer or socket', async () => {
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  onTestFinished(() => void vi.useRealTimers());
  const { all, running } = await start({ clusters: 2, animate: true });
  const before = all('pods');
  vi.advanceTimersByTime(2000);
  expect(all('pods')).not.toEqual(before);
  running.abort();
  expect(vi.getTimerCount()).toBe(0);
  const sockets = () => process.getActiveResourcesInfo().filter((name) => name.startsWith('TCP'));
  await expect.poll(sockets).toEqual([]);
});
