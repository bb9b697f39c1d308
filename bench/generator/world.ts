import type { Writable } from 'node:stream';
import { setImmediate, setTimeout } from 'node:timers/promises';
import { noise, type FleetShape } from './model';
import { renderTenancy } from './rbac';
import { renderEvent, renderLargeObject, renderPod } from './render';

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

interface History {
  lostUpTo: number;
  lines: [version: number, line: () => string][];
}

/** How many events are kept. It is enough for a watch that reconnects at once. */
const HISTORY = 2000;

const EXPIRED = '{"type":"ERROR","object":{"kind":"Status","code":410,"message":"too old"}}\n';

/** A prime, so that stepping by it visits every pod once, in an order that scatters siblings. */
const STRIDE = 611_953;

/**
 * The state of the generated fleet and the operations that change it, with a short event history
 * for watches.
 */
export class World {
  readonly generations: Uint8Array;
  version = 1;
  private readonly versions: Uint32Array;
  private readonly watches = new Map<string, Writable>();
  private readonly histories = new Map<string, History>();
  private events = 0;

  constructor(readonly shape: FleetShape) {
    const pods = shape.clusters * shape.podsPerCluster;
    this.generations = new Uint8Array(pods);
    this.versions = Uint32Array.from({ length: pods }, () => ++this.version);
  }

  count(resource: string): number {
    const { podsPerCluster, largeObjects = 0, tenants = 0 } = this.shape;
    const tenancy = { namespaces: tenants, rolebindings: tenants };
    return { pods: podsPerCluster, configmaps: largeObjects, ...tenancy }[resource] ?? 0;
  }

  item(cluster: number, resource: string, place: number): string {
    if (resource === 'configmaps') return renderLargeObject(cluster, place);
    if (resource !== 'pods') return renderTenancy(resource, cluster, place);
    const index = cluster * this.shape.podsPerCluster + place;
    return renderPod(this.shape, index, this.generations[index]!, this.versions[index]!);
  }

  watch(cluster: number, resource: string, from: number, stream: Writable): void {
    const key = `${cluster} ${resource}`;
    const { lostUpTo = 0, lines = [] } = this.histories.get(key) ?? {};
    if (from < lostUpTo) return void stream.end(EXPIRED);
    for (const [version, line] of lines) if (version > from) stream.write(line(), 'latin1');
    this.watches.set(key, stream);
    stream.once('close', () => this.watches.get(key) === stream && this.watches.delete(key));
  }

  /** Sends every watch a bookmark, as an API server does about once a minute. */
  sendBookmarks(): void {
    const bookmark = {
      type: 'BOOKMARK',
      object: { metadata: { resourceVersion: `${this.version}` } },
    };
    for (const stream of this.watches.values())
      if (stream.writable) stream.write(`${JSON.stringify(bookmark)}\n`);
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
    const first = this.version + 1;
    const start = sharedClock();
    const dueAt: number[] = [];
    const pods: number[] = [];
    while (dueAt.length < perSecond * seconds) {
      const due = start + (dueAt.length / perSecond) * 1000;
      if (due > sharedClock()) await setTimeout(5);
      const luck = noise(this.version, 11);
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
    const start = noise(this.version, 12) % pods;
    for (let step = 0; step < pods; step++) {
      await paced(this.changePod((start + step * STRIDE) % pods), step);
    }
  }

  /** Changes a tenth of the pods without sending events, and expires every watch of pods. */
  expire(): void {
    for (let cluster = 0; cluster < this.shape.clusters; cluster++) {
      this.watches.get(`${cluster} pods`)?.end(EXPIRED);
      this.watches.delete(`${cluster} pods`);
    }
    const pods = this.generations.length;
    for (let step = 0; step < pods / 10; step++) this.changePod(noise(this.version, 13) % pods);
    for (const [key, history] of this.histories) {
      if (key.endsWith(' pods')) history.lostUpTo = this.version;
    }
  }

  /** Adds Events as fast as the watches are read, and deletes each `kept` events later. */
  async floodEvents(total: number, kept: number): Promise<void> {
    for (let step = 0; step < total; step++) {
      const number = this.events++;
      const send = (type: string, which: number): Writable | undefined =>
        this.send(which % this.shape.clusters, 'events', type, (version) =>
          renderEvent(this.shape, which, version),
        );
      if (number >= kept) send('DELETED', number - kept);
      await paced(send('ADDED', number), step);
    }
  }

  private changePod(index: number): Writable | undefined {
    const generation = (this.generations[index] = this.generations[index]! + 1) & 0xff;
    this.versions[index] = this.version + 1;
    return this.send(
      Math.floor(index / this.shape.podsPerCluster),
      'pods',
      'MODIFIED',
      (version) => {
        return `{"kind":"Pod","apiVersion":"v1",${renderPod(this.shape, index, generation, version).slice(1)}`;
      },
    );
  }

  private send(
    cluster: number,
    resource: string,
    type: string,
    render: (version: number) => string,
  ): Writable | undefined {
    const key = `${cluster} ${resource}`;
    const version = ++this.version;
    const line = (): string => `{"type":"${type}","object":${render(version)}}\n`;
    const history = this.histories.get(key) ?? { lostUpTo: 0, lines: [] };
    this.histories.set(key, history);
    if (history.lines.push([version, line]) > HISTORY) history.lostUpTo = history.lines.shift()![0];
    const stream = this.watches.get(key);
    if (!stream?.writable) return undefined;
    stream.write(line(), 'latin1');
    return stream;
  }
}

const MOST_BUFFERED_BYTES = 256 * 1024;

async function paced(stream: Writable | undefined, step: number): Promise<void> {
  if (step % 200 === 0) await setImmediate();
  while (stream && !stream.destroyed && stream.writableLength > MOST_BUFFERED_BYTES)
    await setTimeout(2);
}
