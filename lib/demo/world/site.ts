import type { ClusterProfile } from '@/lib/demo/catalogue/clusters';
import { buildEvent, type EventPlan, type Report } from '@/lib/demo/objects/event';
import type { Identity } from '@/lib/demo/objects/metadata';
import { digest, Random, uidFrom } from '@/lib/demo/random';
import { builtInKinds } from '@/lib/demo/server/kinds';
import type { SimulatedCluster } from '@/lib/demo/simulator';
import { DAY } from '@/lib/demo/time';
import type { KubeObject } from '@/lib/kube/object';
import { apiVersionOf, kindId } from '@/lib/kube/reference';

export const EVENT_LIMIT = 200;

/** The story's handle on one cluster. It names and writes objects, and records their events. */
export class Site {
  readonly random: Random;
  /** When the cluster was set up. Nothing in it is older. */
  readonly foundedAt: number;
  /** The nodes whose kubelet does not answer. */
  readonly lostNodes = new Set<string>();
  private readonly kinds = new Map<string, { id: string; apiVersion: string }>();
  /** The least recently seen comes first. */
  private readonly events = new Map<string, EventPlan>();

  constructor(
    readonly cluster: SimulatedCluster,
    readonly profile: ClusterProfile,
    private readonly seed: number,
    readonly now: () => number,
  ) {
    this.random = new Random(`${seed}/${profile.name}`);
    this.foundedAt = this.ago(200 * DAY, 500 * DAY);
    for (const { kind, group, resource, versions } of builtInKinds()) {
      this.learnKind(kind, group, versions[0] ?? 'v1', resource);
    }
  }

  learnKind(kind: string, group: string, version: string, resource: string): void {
    const apiVersion = apiVersionOf({ group, version });
    this.kinds.set(kind, { id: kindId({ group, resource }), apiVersion });
  }

  ago(least: number, most: number): number {
    return this.now() - this.random.between(least, most);
  }

  /** The uid follows from the seed, cluster, kind and name, never from the time. */
  identify(kind: string, namespace: string, name: string, createdAt = this.foundedAt): Identity {
    const uid = uidFrom(this.seed, this.profile.name, kind, namespace, name);
    return { apiVersion: this.lookUp(kind).apiVersion, kind, namespace, name, uid, createdAt };
  }

  put(object: KubeObject): void {
    this.cluster.put(this.lookUp(object.kind ?? '').id, object);
  }

  /** Removes the object and its events, so that no event refers to a missing object. */
  remove({ kind, namespace, name, uid }: Identity): void {
    this.cluster.remove(this.lookUp(kind).id, namespace, name);
    for (const [key, event] of this.events) if (event.subject.uid === uid) this.forget(key, event);
  }

  /**
   * Records an event, or raises the count of an equal one. At the limit, Normal events are dropped
   * first.
   */
  report(subject: Identity, report: Report, at = this.now()): void {
    const key = digest(subject.uid, report.reason, report.message).slice(0, 16);
    const earlier = this.events.get(key);
    const identity =
      earlier?.identity ??
      this.identify('Event', subject.namespace || 'default', `${subject.name}.${key}`, at);
    const event = { identity, subject, report, count: (earlier?.count ?? 0) + 1, lastAt: at };
    this.events.delete(key);
    this.events.set(key, event);
    this.put(buildEvent(event));
    if (this.events.size <= EVENT_LIMIT) return;
    const all = [...this.events];
    const oldest = all.find(([, { report }]) => report.type === 'Normal') ?? all[0];
    if (oldest) this.forget(...oldest);
  }

  private forget(key: string, { identity }: EventPlan): void {
    this.events.delete(key);
    this.cluster.remove('events', identity.namespace, identity.name);
  }

  private lookUp(kind: string): { id: string; apiVersion: string } {
    const found = this.kinds.get(kind);
    if (!found) throw new Error(`${this.profile.name} has no kind "${kind}".`);
    return found;
  }
}
