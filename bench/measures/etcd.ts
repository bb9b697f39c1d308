import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { setTimeout } from 'node:timers/promises';
import { withFleetglass, type Fleetglass } from '@/bench/fleetglass';
import { renderPod } from '@/bench/generator/render';
import { megabytes, milliseconds, seconds, type Note } from '@/bench/report';
import { percentile, SETTLE_MS, timed } from '@/bench/statistics';
import type { Etcd } from '@/e2e/support/servers/etcd';
import { startRealFleet } from '@/e2e/support/servers/real-fleet';
import { keyIn, startSharedEtcd } from '@/e2e/support/servers/shared-etcd';
import type { CacheReport } from '@/lib/api/features/cache';
import type { KubeObject } from '@/lib/kube/object';

const SHAPE = { clusters: 1000, podsPerCluster: 100 };
const PODS = SHAPE.clusters * SHAPE.podsPerCluster;
const DELETIONS = 50;
const ARRIVALS = 10;
const POLL_MS = 5;

const AS_PROTOBUF = { headers: { accept: 'application/vnd.kubernetes.protobuf' } };
const READS = /^grpc_server_started_total\{grpc_method="(Range|Txn)"/;

interface StoredPod {
  path: string;
  uid: string;
  value: Buffer;
}

/** One cluster's generated pods, as a real API server encodes them. */
export async function encodePods(): Promise<StoredPod[]> {
  const fleet = await startRealFleet({ clusters: ['encoder'] });
  try {
    const cluster = fleet.cluster('encoder');
    const pods: StoredPod[] = [];
    for (let index = 0; index < SHAPE.podsPerCluster; index++) {
      const pod = JSON.parse(renderPod(SHAPE, index, 0, 1)) as KubeObject;
      const { namespace, name, uid } = pod.metadata;
      const path = `${namespace}/${name}`;
      await cluster.putStored(`pods/${path}`, { ...pod, apiVersion: 'v1', kind: 'Pod' });
      const url = `/api/v1/namespaces/${namespace}/pods/${name}`;
      const { status, bytes } = await cluster.request('GET', url, undefined, AS_PROTOBUF);
      assert.equal(status, 200);
      pods.push({ path, uid: uid!, value: bytes });
    }
    return pods;
  } finally {
    await fleet.stop();
  }
}

function addCluster(etcd: Etcd, template: string, name: string, pods: StoredPod[]): Promise<void> {
  return etcd.putAll(
    pods.map(({ path, uid, value }) => {
      const copy = Buffer.from(value);
      copy.write(randomUUID(), copy.indexOf(uid));
      return [keyIn(template, name, 'pods', path), copy];
    }),
  );
}

/** The time from the start of a write to the first response with that many pods. */
async function delayOf(fleetglass: Fleetglass, write: () => Promise<void>, total: number) {
  const [, time] = await timed(async () => {
    await write();
    while ((await fleetglass.rows({ limit: 1 })).total !== total) await setTimeout(POLL_MS);
  });
  return time;
}

function spread(times: number[]): string {
  return `${milliseconds(percentile(times, 0.5))}, ${milliseconds(Math.max(...times))}`;
}

/** A thousand virtual clusters in a real etcd, whose own metrics count the watches and reads. */
export async function measureEtcd(template: string, pods: StoredPod[], note: Note): Promise<void> {
  const lifetime = new AbortController();
  try {
    const etcd = await startSharedEtcd(lifetime.signal);
    for (let index = 0; index < SHAPE.clusters; index++) {
      await addCluster(etcd, template, `tenant-${index}`, pods);
    }
    const bytes = pods.reduce((sum, { value }) => sum + value.length, 0) * SHAPE.clusters;
    note('Values in etcd', megabytes(bytes));
    const readsBefore = await etcd.metric(READS);

    await withFleetglass(
      {},
      ['--etcd', etcd.url, '--etcd-layout', template],
      async (fleetglass) => {
        await fleetglass.until({}, ({ total, coverage }) => {
          if (coverage.complete) assert.equal(total, PODS);
          return coverage.complete;
        });
        note('Start to complete', seconds((performance.now() - fleetglass.startedAt) / 1000));
        note('Reads of etcd until then', `${(await etcd.metric(READS)) - readsBefore}`);
        await setTimeout(SETTLE_MS);
        note('Memory', megabytes(fleetglass.residentBytes()));
        const { items } = await fleetglass.get<CacheReport>('/api/cache');
        const live = items.filter(({ state }) => state === 'live');
        note('Live pairs of a cluster and a kind', live.length.toLocaleString('en'));
        note('Watches in etcd', `${await etcd.watchers()}`);

        let total = PODS;
        const deletions: number[] = [];
        const arrivals: number[] = [];
        for (let index = 0; index < DELETIONS; index++) {
          const key = keyIn(template, `tenant-${index}`, 'pods', pods[0]!.path);
          deletions.push(await delayOf(fleetglass, () => etcd.delete(key), --total));
        }
        note('A deletion shows after, median and max', spread(deletions));
        for (let index = 0; index < ARRIVALS; index++) {
          const add = (): Promise<void> => addCluster(etcd, template, `new-${index}`, pods);
          arrivals.push(await delayOf(fleetglass, add, (total += pods.length)));
        }
        note('A new cluster shows after, median and max', spread(arrivals));
      },
    );
  } finally {
    lifetime.abort();
  }
}
