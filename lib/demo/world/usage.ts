/** What the demo's pods and nodes use. It follows from the object and the time, so it has a past too. */

import { digest } from '@/lib/demo/random';
import type { Amounts, MetricsControls } from '@/lib/demo/server/metrics';
import { HOUR, MINUTE, SECOND } from '@/lib/demo/time';
import { groupByKey } from '@/lib/kube/group-by';
import { listAt, textAt, valueAt, type KubeObject } from '@/lib/kube/object';
import { parseQuantity } from '@/lib/kube/values/quantity';
import type { Site } from './site';

const RESOLUTION = 15 * SECOND;
/** What a node's kernel, kubelet and container runtime use. */
const SYSTEM: Amounts = { cpu: 0.18, memory: 900 * 2 ** 20 };

/** Usual usage as a share of the request, by the `app` label. */
const SHARES: Record<string, Amounts> = {
  storefront: { cpu: 1.25, memory: 0.62 },
  gateway: { cpu: 1.5, memory: 0.7 },
  catalog: { cpu: 0.5, memory: 0.8 },
  'index-store': { cpu: 0.9, memory: 0.92 },
  'log-shipper': { cpu: 0.7, memory: 0.86 },
  collector: { cpu: 0.8, memory: 1.7 },
  recommendations: { cpu: 0.04, memory: 0.11 },
  indexer: { cpu: 0.08, memory: 0.16 },
};
const USUAL: Amounts = { cpu: 0.45, memory: 0.52 };
const TRAFFIC: Record<string, number> = { prod: 1, staging: 0.4, dev: 0.15 };

/** In the first cluster it leaks memory, and two of its pods are already being killed for that. */
const LEAKING = 'fraud-check';
const LEAK_BEGAN_AGO = 45 * MINUTE;
const LEAK_SLOWS_AFTER = 22 * MINUTE;

/** Between -1 and 1, and the same for the same words. */
function luck(...words: string[]): number {
  return Number.parseInt(digest(...words).slice(0, 6), 16) / 2 ** 23 - 1;
}

export function resourceOf(pod: KubeObject, bound: string, name: string): number | undefined {
  const [container] = listAt(pod, 'spec', 'containers');
  return parseQuantity(textAt(container, 'resources', bound, name));
}

export function isRunning(pod: KubeObject): boolean {
  const [status] = listAt(pod, 'status', 'containerStatuses');
  return valueAt(status, 'state', 'running') !== undefined;
}

export class SimulatedUsage {
  private readonly leakBeganAt: number;
  private byNode: { second: number; pods: Map<string, KubeObject[]> } | undefined;

  constructor(private readonly site: Site) {
    this.leakBeganAt = site.profile.index === 0 ? site.now() - LEAK_BEGAN_AGO : Infinity;
  }

  /** A pod that is not running has no sample, and nor has anything on a node that is lost. */
  readonly measure: MetricsControls['measure'] = (kind, object) => {
    const at = Math.floor(this.site.now() / RESOLUTION) * RESOLUTION;
    const node = kind === 'nodes' ? object.metadata.name : textAt(object, 'spec', 'nodeName');
    if (this.site.lostNodes.has(node)) return undefined;
    if (kind === 'pods') {
      const isMeasured = isRunning(object) && Date.parse(object.metadata.creationTimestamp!) <= at;
      return isMeasured ? { ...this.curveOf(object)(at), at } : undefined;
    }
    const total = { ...SYSTEM, at };
    for (const pod of this.podsOn(node)) {
      const { cpu, memory } = this.curveOf(pod)(at);
      total.cpu += cpu;
      total.memory += memory;
    }
    return total;
  };

  /** What the pod uses at any time at which it runs. */
  curveOf(pod: KubeObject): (at: number) => Amounts {
    const { uid = '', labels: { app = '' } = {} } = pod.metadata;
    const share = SHARES[app] ?? USUAL;
    const traffic = TRAFFIC[this.site.profile.env] ?? 1;
    const phase = Math.PI * luck(uid, 'phase');
    const size = luck(uid, 'size');
    const cpuRequest = resourceOf(pod, 'requests', 'cpu') ?? 0.1;
    const cpuLimit = resourceOf(pod, 'limits', 'cpu') ?? Infinity;
    const memoryRequest = resourceOf(pod, 'requests', 'memory') ?? 2 ** 27;

    return (at) => {
      const wave = (period: number, shift = phase): number =>
        Math.sin((2 * Math.PI * at) / period + shift);
      const shared = 0.2 * wave(24 * HOUR, this.site.profile.index) + 0.1 * wave(37 * MINUTE, 0);
      const load = 1 + 0.15 * size + shared + 0.08 * wave(7 * MINUTE) + 0.06 * wave(67 * SECOND);
      const held = 1 + 0.045 * size + 0.015 * wave(19 * MINUTE) + 0.005 * wave(83 * SECOND);
      const usual = share.memory * (0.7 + 0.3 * traffic) * held;
      const leakedFor = app === LEAKING ? Math.max(0, at - this.leakBeganAt) : 0;
      const leaked = (0.995 - usual) * (1 - Math.exp(-leakedFor / LEAK_SLOWS_AFTER));
      return {
        cpu: Math.min(cpuLimit, cpuRequest * share.cpu * traffic * load),
        memory: memoryRequest * (usual + leaked),
      };
    };
  }

  /** The pods are parsed once for a whole list of nodes. */
  private podsOn(node: string): KubeObject[] {
    const second = Math.floor(this.site.now() / SECOND);
    if (this.byNode?.second !== second) {
      const running = this.site.cluster.list('pods').filter(isRunning);
      this.byNode = { second, pods: groupByKey(running, (pod) => textAt(pod, 'spec', 'nodeName')) };
    }
    return this.byNode.pods.get(node) ?? [];
  }
}
