import type { Writable } from 'node:stream';
import { setTimeout } from 'node:timers/promises';
import { NAMESPACES, nodesPerCluster, noise, podAt, variantOf, type FleetShape } from './model';
import { Tenancy } from './rbac';
import { renderNode } from './real/render';
import { renderEvent, renderLargeObject, renderPod } from './render';
import type { ServedWorld } from './server';
import type { MeasuredPod } from './usage';
import { paced, Watches } from './watches';

export interface Churn {
  perSecond: number;
  seconds: number;
  /**
   * Pods that change more often than the rest, so that the windows showing them yield many samples.
   */
  hot: number[];
  /** One in this many changes goes to a hot pod. */
  hotEvery?: number;
}

/** A clock that every process on the machine shares, in milliseconds. */
export function sharedClock(): number {
  return Number(process.hrtime.bigint()) / 1e6;
}

/** A prime, so that stepping by it visits every pod once, in an order that scatters siblings. */
const STRIDE = 611_953;

/**
 * The state of a fleet of pods, and the operations that change it.
 */
export class World implements ServedWorld {
  readonly generations: Uint8Array;
  readonly watches = new Watches();
  readonly kinds = [];
  readonly roundTripMs = 0;
  readonly tenancy: Tenancy;
  private readonly versions: Uint32Array;
  private events = 0;

  constructor(readonly shape: FleetShape) {
    const pods = shape.clusters * shape.podsPerCluster;
    this.tenancy = new Tenancy(shape.tenants, shape.hasWebhook);
    this.generations = new Uint8Array(pods);
    this.versions = Uint32Array.from({ length: pods }, () => ++this.watches.version);
  }

  count(_: number, resource: string): number {
    const { podsPerCluster, largeObjects = 0, hasNodes, tenants = 0 } = this.shape;
    if (hasNodes && resource === 'nodes') return nodesPerCluster(this.shape);
    if (hasNodes && resource === 'namespaces') return Math.max(tenants, NAMESPACES);
    const own = { pods: podsPerCluster, configmaps: largeObjects }[resource];
    return own ?? this.tenancy.count(resource) ?? 0;
  }

  item(cluster: number, resource: string, place: number): string {
    if (resource === 'configmaps') return renderLargeObject(cluster, place);
    if (resource === 'nodes') return renderNode(cluster * nodesPerCluster(this.shape) + place, 0);
    if (resource !== 'pods') return this.tenancy.item(cluster, resource, place);
    const index = cluster * this.shape.podsPerCluster + place;
    return renderPod(this.shape, index, this.generations[index]!, this.versions[index]!);
  }

  measured(cluster: number, place: number): MeasuredPod {
    const index = cluster * this.shape.podsPerCluster + place;
    const { namespace, name, app, hash, workload } = podAt(this.shape, index, 0);
    return { index, namespace, name, app, hash, variant: variantOf(workload) };
  }

  /**
   * Changes random pods at a steady rate. Returns the due time and the pod of each version,
   * starting at `first`.
   */
  async churn({
    perSecond,
    seconds,
    hot,
    hotEvery = 20,
  }: Churn): Promise<{ first: number; dueAt: number[]; pods: number[] }> {
    const first = this.watches.version + 1;
    const start = sharedClock();
    const dueAt: number[] = [];
    const pods: number[] = [];
    while (dueAt.length < perSecond * seconds) {
      const due = start + (dueAt.length / perSecond) * 1000;
      if (due > sharedClock()) await setTimeout(5);
      const luck = noise(this.watches.version, 11);
      const isHot = dueAt.length % hotEvery === 0 && hot.length > 0;
      pods.push(isHot ? hot[luck % hot.length]! : luck % this.generations.length);
      this.changePod(pods.at(-1)!);
      // Timed from when it was due, so a generator that is starved of CPU cannot flatter the result.
      dueAt.push(due);
    }
    return { first, dueAt, pods };
  }

  /** Changes every pod once, as fast as the watches are read. */
  async changeAll(): Promise<void> {
    const pods = this.generations.length;
    const start = noise(this.watches.version, 12) % pods;
    for (let step = 0; step < pods; step++) {
      await paced(this.changePod((start + step * STRIDE) % pods), step);
    }
  }

  /** Changes a tenth of the pods without sending events, and expires every watch of pods. */
  expire(): void {
    const pods = this.generations.length;
    this.watches.expire('pods', () => {
      for (let step = 0; step < pods / 10; step++)
        this.changePod(noise(this.watches.version, 13) % pods);
    });
  }

  /** Adds Events as fast as the watches are read, and deletes each `kept` events later. */
  async floodEvents(total: number, kept: number): Promise<void> {
    for (let step = 0; step < total; step++) {
      const number = this.events++;
      const send = (type: string, which: number): Writable | undefined =>
        this.watches.send(which % this.shape.clusters, 'events', type, (version) =>
          renderEvent(this.shape, which, version),
        );
      if (number >= kept) send('DELETED', number - kept);
      await paced(send('ADDED', number), step);
    }
  }

  private changePod(index: number): Writable | undefined {
    const generation = (this.generations[index] = this.generations[index]! + 1) & 0xff;
    this.versions[index] = this.watches.version + 1;
    return this.watches.send(
      Math.floor(index / this.shape.podsPerCluster),
      'pods',
      'MODIFIED',
      (version) => {
        return `{"kind":"Pod","apiVersion":"v1",${renderPod(this.shape, index, generation, version).slice(1)}`;
      },
    );
  }
}
