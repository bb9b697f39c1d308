import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createCa, type KeyPair } from '@/e2e/support/certificates';
import { startChild, type Calls, type Child } from './child';
import { clusterName, DEAD, SLOW, type FleetShape } from './generator/model';
import type { GeneratorCalls } from './generator/process';
import { countsOf, type RealShape } from './generator/real/model';
import type { RealCalls } from './generator/real/process';

interface Generated<Shape, Api extends Calls> {
  shape: Shape;
  pods: number;
  /** Each cluster's URL. */
  servers: string[];
  ca: string;
  kubeconfig: string;
  generatorPid: number;
  call: Child<Api>['call'];
  /** Rewrites the kubeconfig with only the first `count` clusters. */
  keepClusters(count: number): void;
}

/** A fleet that is almost only pods. */
export type GeneratedFleet = Generated<FleetShape, GeneratorCalls>;
export type RealFleet = Generated<RealShape, RealCalls>;

/** Runs `work` with a generated fleet on loopback, and stops the fleet afterwards. */
export function withFleet(
  shape: FleetShape,
  work: (fleet: GeneratedFleet) => Promise<void>,
): Promise<void> {
  return withGenerator('generator/process.ts', shape, shape.podsPerCluster, work);
}

export function withRealFleet(
  shape: RealShape,
  work: (fleet: RealFleet) => Promise<void>,
): Promise<void> {
  return withGenerator('generator/real/process.ts', shape, countsOf(shape).pods!, work);
}

async function withGenerator<
  Shape extends { clusters: number; faulty?: number },
  Api extends Calls,
>(
  module: string,
  shape: Shape,
  podsPerCluster: number,
  work: (fleet: Generated<Shape, Api>) => Promise<void>,
): Promise<void> {
  const ca = await createCa();
  const generator = startChild<{ start(shape: Shape, tls: KeyPair): number }>(
    new URL(module, import.meta.url),
  );
  const folder = mkdtempSync(join(tmpdir(), 'fleetglass-bench-'));
  try {
    const port = await generator.call('start', shape, await ca.issueServer(['127.0.0.1']));
    const servers = Array.from(
      { length: shape.clusters },
      (_, at) => `https://127.0.0.1:${port}/${at}`,
    );
    const kubeconfig = join(folder, 'kubeconfig');
    const healthy = servers.map((server, index) => ({ name: clusterName(index), server }));
    const faulty = [DEAD, SLOW].flatMap((how) =>
      Array.from({ length: shape.faulty ?? 0 }, (_, index) => {
        return { name: `a-${how}-${index}`, server: `https://127.0.0.1:${port}/${how}` };
      }),
    );
    const keepClusters = (count: number): void =>
      writeFileSync(kubeconfig, kubeconfigOf([...faulty, ...healthy.slice(0, count)], ca.cert));
    keepClusters(shape.clusters);
    await work({
      shape,
      pods: shape.clusters * podsPerCluster,
      servers,
      ca: ca.cert,
      kubeconfig,
      generatorPid: generator.pid,
      call: generator.call as Child<Api>['call'],
      keepClusters,
    });
  } finally {
    await generator.stop();
    rmSync(folder, { recursive: true, force: true });
  }
}

function kubeconfigOf(named: { name: string; server: string }[], ca: string): string {
  return JSON.stringify({
    apiVersion: 'v1',
    kind: 'Config',
    users: [{ name: 'bench', user: { token: 'unchecked' } }],
    clusters: named.map(({ name, server }) => {
      return { name, cluster: { server, 'certificate-authority-data': btoa(ca) } };
    }),
    contexts: named.map(({ name }) => ({ name, context: { cluster: name, user: 'bench' } })),
  });
}
