import { setImmediate, setTimeout } from 'node:timers/promises';
import { noise, variantOf } from '@/bench/generator/model';
import type { ServedKind } from '@/bench/generator/served-kind';
import type { ServedWorld } from '@/bench/generator/server';
import type { MeasuredPod } from '@/bench/generator/usage';
import { Watches } from '@/bench/generator/watches';
import type { PodState } from '@/lib/demo/objects/pod-plan';
import { customKind, renderCrd } from './crds';
import {
  countsOf,
  deploymentOf,
  firstPodOf,
  nodeOf,
  OLD_REPLICA_SETS,
  podName,
  replicasOf,
  revisionOf,
  type RealShape,
  type Revision,
} from './model';
import {
  renderDeployment,
  renderEvent,
  renderNamespace,
  renderNode,
  renderPod,
  renderReplicaSet,
  renderService,
  type EventKind,
  type Stamp,
} from './render';

/** What the fleet is like once a change is over, for the benchmark to check answers against. */
export interface Outcome {
  changes: number;
  crashingPods: number;
  events: number;
}

const UNCHANGED: Stamp = { version: 1, at: 0 };
const YEAR_MS = 365 * 86_400_000;
const HOUR_MS = 3_600_000;

/** A prime, so that stepping by it visits everything once, in an order that scatters siblings. */
const STRIDE = 611_953;

const TYPES: Record<string, string> = {
  pods: '{"kind":"Pod","apiVersion":"v1",',
  events: '{"kind":"Event","apiVersion":"v1",',
  deployments: '{"kind":"Deployment","apiVersion":"apps/v1",',
  replicasets: '{"kind":"ReplicaSet","apiVersion":"apps/v1",',
};

type Render = (stamp: Stamp) => string;

/** A fleet of small Deployments with their history, and the two ways in which its day goes wrong. */
export class RealWorld implements ServedWorld {
  readonly watches = new Watches();
  readonly kinds: ServedKind[];
  readonly roundTripMs: number;
  private readonly startedAt = Date.now();
  private readonly counts: Record<string, number>;
  private readonly revisions: Uint8Array;
  private readonly restarts: Uint8Array;
  private readonly isCrashing: Uint8Array;
  private readonly podStamps = new Map<number, Stamp>();
  private readonly deploymentStamps = new Map<number, Stamp>();
  /** By ReplicaSet's seed. */
  private readonly replicaSetStamps = new Map<number, Stamp>();
  private readonly events: (() => string)[][];

  constructor(readonly shape: RealShape) {
    this.roundTripMs = shape.roundTripMs;
    this.counts = countsOf(shape);
    this.kinds = Array.from({ length: shape.crds }, (_, at) => ({
      ...customKind(at),
      namespaced: true,
    }));
    this.revisions = new Uint8Array(shape.clusters * shape.deployments).fill(OLD_REPLICA_SETS + 1);
    this.restarts = new Uint8Array(shape.clusters * this.counts.pods!);
    this.isCrashing = this.restarts.map((_, pod) => Number(noise(pod, 400) % 500 === 0));
    this.events = Array.from({ length: shape.clusters }, (_, cluster) =>
      Array.from({ length: shape.events }, () => this.earlierEvent(cluster)),
    );
  }

  count(cluster: number, resource: string): number {
    return resource === 'events' ? this.events[cluster]!.length : (this.counts[resource] ?? 0);
  }

  item(cluster: number, resource: string, place: number): string {
    const index = cluster * this.counts[resource]! + place;
    const longAgo = this.startedAt - YEAR_MS;
    switch (resource) {
      case 'pods':
        return this.pod(index)(this.podStamps.get(index) ?? UNCHANGED);
      case 'deployments':
        return this.deployment(index)(this.deploymentStamps.get(index) ?? UNCHANGED);
      case 'replicasets': {
        const age = index % (OLD_REPLICA_SETS + 1);
        const revision = this.revision((index - age) / (OLD_REPLICA_SETS + 1), age);
        return this.replicaSet(revision)(this.replicaSetStamps.get(revision.seed) ?? UNCHANGED);
      }
      case 'services':
        return renderService(revisionOf(this.shape, index, 1, this.startedAt));
      case 'nodes':
        return renderNode(index, longAgo);
      case 'events':
        return this.events[cluster]![place]!();
      case 'namespaces':
        return renderNamespace(cluster, place, longAgo);
      default:
        return renderCrd(cluster, place, longAgo);
    }
  }

  measured(cluster: number, place: number): MeasuredPod {
    const index = cluster * this.counts.pods! + place;
    const revision = this.revision(deploymentOf(index));
    const { namespace, app, hash, local } = revision;
    return {
      index,
      namespace,
      name: podName(revision, index),
      app,
      hash,
      variant: variantOf(local),
    };
  }

  /** One pod in `every` starts to crash, evenly over the time. With 0, all that crash recover. */
  async setCrashing(every: number, seconds: number): Promise<Outcome> {
    const pods = this.scattered(this.restarts.length).filter((pod) =>
      every > 0 ? !this.isCrashing[pod] && noise(pod, 401) % every === 0 : this.isCrashing[pod],
    );
    return this.spread(pods, seconds, (pod) => {
      const deployment = deploymentOf(pod);
      const revision = this.revision(deployment);
      this.isCrashing[pod] = Number(every > 0);
      if (every > 0) this.restarts[pod]!++;
      this.podStamps.set(pod, this.send(revision, 'pods', 'MODIFIED', this.pod(pod)));
      if (every > 0) this.report(revision, pod, 'crashing');
      this.sendReplicaSet(revision, 'MODIFIED');
      this.sendDeployment(deployment);
    });
  }

  /** One Deployment in `every` gets a new image, and replaces its pods. */
  async rollOut(every: number, seconds: number): Promise<Outcome> {
    const all = this.scattered(this.revisions.length);
    const chosen = all.filter((deployment) => noise(deployment, 402) % every === 0);
    return this.spread(chosen, seconds, (deployment) => this.roll(deployment));
  }

  private roll(deployment: number): void {
    const old = this.revision(deployment);
    const oldest = this.revision(deployment, OLD_REPLICA_SETS);
    const pods = this.podsOf(deployment);
    const leaving = pods.map((pod) => this.pod(pod, 'terminating'));
    this.revisions[deployment]!++;
    const next = this.revision(deployment);
    this.sendDeployment(deployment, true);
    this.send(next, 'replicasets', 'ADDED', (stamp) => renderReplicaSet(next, 1, 0, stamp));
    pods.forEach((pod, place) => {
      this.isCrashing[pod] = this.restarts[pod] = 0;
      this.send(next, 'pods', 'ADDED', this.pod(pod, 'creating'));
      this.report(next, pod, 'started');
      this.podStamps.set(pod, this.send(next, 'pods', 'MODIFIED', this.pod(pod)));
      this.send(old, 'pods', 'MODIFIED', leaving[place]!);
      this.send(old, 'pods', 'DELETED', leaving[place]!);
    });
    this.sendReplicaSet(next, 'MODIFIED');
    this.sendReplicaSet(old, 'MODIFIED');
    this.sendReplicaSet(oldest, 'DELETED');
    this.sendDeployment(deployment);
  }

  private async spread(
    items: number[],
    seconds: number,
    change: (item: number) => void,
  ): Promise<Outcome> {
    const first = this.watches.version;
    const start = performance.now();
    for (const [step, item] of items.entries()) {
      if (start + (step / items.length) * seconds * 1000 > performance.now()) await setTimeout(5);
      else if (step % 50 === 0) await setImmediate();
      change(item);
    }
    return {
      changes: this.watches.version - first,
      crashingPods: this.isCrashing.reduce((sum, one) => sum + one, 0),
      events: this.events.reduce((sum, { length }) => sum + length, 0),
    };
  }

  private scattered(count: number): number[] {
    return Array.from({ length: count }, (_, step) => (step * STRIDE) % count);
  }

  private revision(deployment: number, age = 0): Revision {
    return revisionOf(this.shape, deployment, this.revisions[deployment]! - age, this.startedAt);
  }

  private podsOf(deployment: number): number[] {
    return Array.from({ length: replicasOf(deployment) }, (_, at) => firstPodOf(deployment) + at);
  }

  private readyOf(deployment: number): number {
    return this.podsOf(deployment).filter((pod) => !this.isCrashing[pod]).length;
  }

  private pod(index: number, state?: PodState): Render {
    const revision = this.revision(deploymentOf(index));
    const pod = {
      index,
      node: nodeOf(this.shape, revision, index),
      state: state ?? (this.isCrashing[index] ? 'crash-back-off' : 'ready'),
      restarts: this.restarts[index]!,
    };
    return (stamp) => renderPod(revision, pod, stamp);
  }

  private deployment(index: number, isRolling = false): Render {
    const revision = this.revision(index);
    const ready = isRolling ? 0 : this.readyOf(index);
    const status = {
      replicas: replicasOf(index),
      ready,
      isRolling,
      createdAt: this.startedAt - YEAR_MS,
    };
    return (stamp) => renderDeployment(revision, status, stamp);
  }

  private replicaSet(revision: Revision): Render {
    const { deployment } = revision;
    const isCurrent = revision.revision === this.revisions[deployment];
    const replicas = isCurrent ? replicasOf(deployment) : 0;
    const ready = isCurrent ? this.readyOf(deployment) : 0;
    return (stamp) => renderReplicaSet(revision, replicas, ready, stamp);
  }

  private earlierEvent(cluster: number): () => string {
    const version = ++this.watches.version;
    const pod = cluster * this.counts.pods! + (noise(version, 403) % this.counts.pods!);
    const revision = this.revision(deploymentOf(pod));
    const at = this.startedAt - (noise(version, 404) % HOUR_MS);
    return () => renderEvent(revision, pod, version % 20 ? 'started' : 'unready', { version, at });
  }

  private report(revision: Revision, pod: number, kind: EventKind): void {
    const render: Render = (stamp) => renderEvent(revision, pod, kind, stamp);
    const stamp = this.send(revision, 'events', 'ADDED', render);
    this.events[revision.cluster]!.push(() => render(stamp));
  }

  private sendReplicaSet(revision: Revision, type: string): void {
    const stamp = this.send(revision, 'replicasets', type, this.replicaSet(revision));
    this.replicaSetStamps.set(revision.seed, stamp);
  }

  private sendDeployment(index: number, isRolling = false): void {
    const render = this.deployment(index, isRolling);
    this.deploymentStamps.set(
      index,
      this.send(this.revision(index), 'deployments', 'MODIFIED', render),
    );
  }

  private send({ cluster }: Revision, resource: string, type: string, render: Render): Stamp {
    const at = Date.now();
    this.watches.send(
      cluster,
      resource,
      type,
      (version) => TYPES[resource] + render({ version, at }).slice(1),
    );
    return { version: this.watches.version, at };
  }
}
