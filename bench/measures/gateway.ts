import assert from 'node:assert/strict';
import { once } from 'node:events';
import { get, type IncomingMessage } from 'node:http';
import { buffer } from 'node:stream/consumers';
import type { GeneratedFleet } from '@/bench/fleet';
import type { Fleetglass } from '@/bench/fleetglass';
import { appName, PODS_PER_WORKLOAD } from '@/bench/generator/model';
import { megabytes, milliseconds, seconds, type Note } from '@/bench/report';
import { percentile, timed } from '@/bench/statistics';
import { FROM_CLUSTER } from '@/e2e/support/product/gateway';
import type { KubeObject } from '@/lib/kube/object';

const QUERIES = 100;

async function open({ url, token }: Fleetglass, query: string): Promise<IncomingMessage> {
  const request = get(`${url}/k8s/api/v1/pods?${query}`, {
    headers: { authorization: `Bearer ${token}` },
  });
  return ((await once(request, 'response')) as [IncomingMessage])[0];
}

/**
 * Times label queries for full pod objects to their last byte, and one unpaged list of all pods.
 */
export async function measureGateway(
  fleet: GeneratedFleet,
  fleetglass: Fleetglass,
  note: Note,
): Promise<void> {
  const times: number[] = [];
  const wanted = fleet.shape.clusters * PODS_PER_WORKLOAD;
  for (let round = 0; round < QUERIES; round++) {
    const app = appName(round);
    const [bytes, time] = await timed(async () =>
      buffer(await open(fleetglass, `labelSelector=app%3D${app}`)),
    );
    const { items } = JSON.parse(bytes.toString()) as { items: KubeObject[] };
    assert.deepEqual(
      items.map(({ metadata }) => metadata.labels?.app),
      Array(wanted).fill(app),
    );
    times.push(time);
  }
  const gatewayQuery = percentile(times, 0.95);
  const figure = `${wanted} pods in ${milliseconds(percentile(times, 0.5))}, ${milliseconds(gatewayQuery)}`;
  note('/k8s label query, median and p95', figure, { gatewayQuery });

  const before = fleetglass.residentBytes();
  let pods = 0;
  let tail = '';
  const [peak, time] = await timed(() =>
    fleetglass.peakDuring(async () => {
      for await (const chunk of (await open(fleetglass, '')).setEncoding('latin1')) {
        const text: string = tail + chunk;
        pods += text.split(FROM_CLUSTER).length - 1;
        tail = text.slice(1 - FROM_CLUSTER.length);
      }
    }),
  );
  assert.equal(pods, fleet.pods);
  const gatewayList = peak - before;
  note('/k8s list of all, and memory added', `${seconds(time / 1000)}, ${megabytes(gatewayList)}`, {
    gatewayList,
  });
}
