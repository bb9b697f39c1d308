import type { Report } from '@/lib/demo/objects/event';
import { buildNode, type NodePlan } from '@/lib/demo/objects/node';
import { buildPod } from '@/lib/demo/objects/pod';
import type { Placement, PodPlan, PodState } from '@/lib/demo/objects/pod-plan';
import { NO_ROOM, pullFailure } from '@/lib/demo/objects/pod-status';
import { imageOf } from '@/lib/demo/objects/pod-template';
import { cyclic } from '@/lib/demo/random';
import { DAY, MINUTE } from '@/lib/demo/time';
import { valueAt } from '@/lib/kube/object';
import type { Site } from './site';

const PODS_PER_NODE = 30;
const MOST_PODS_PER_NODE = 200;
const ZONES = ['a', 'b', 'c'];

/** A cluster's nodes, doing the work of its scheduler and kubelets. No two pods share an address. */
export class NodePool {
  readonly nodes: NodePlan[];
  private readonly usable: NodePlan[];
  /** The nodes that a visitor has cordoned or deleted. */
  private readonly cordoned = new Set<string>();
  private readonly addresses = new Set<string>();

  constructor(
    private readonly site: Site,
    pods: number,
  ) {
    const count = Math.max(ZONES.length, Math.ceil(pods / PODS_PER_NODE));
    this.nodes = Array.from({ length: count }, (_, index) =>
      this.addNode(index, index === count - 1),
    );
    this.usable = this.nodes.filter(({ trouble }) => !trouble);
    site.cluster.onWrite(({ kindId, before, after }) => {
      if (kindId !== 'nodes') return;
      const isOpen = after && !valueAt(after, 'spec', 'unschedulable');
      if (isOpen) this.cordoned.delete(before.metadata.name);
      else this.cordoned.add(before.metadata.name);
    });
  }

  start(plan: Omit<PodPlan, 'placement' | 'restarts'>, node?: NodePlan): PodPlan {
    const placement = plan.state === 'unschedulable' ? undefined : this.place(node);
    const pod = { ...plan, placement, restarts: 0 };
    this.move(pod, plan.state, plan.since);
    return pod;
  }

  move(pod: PodPlan, state: PodState, at = this.site.now()): void {
    if (pod.state === 'terminating') return;
    pod.state = state;
    pod.since = at;
    this.site.put(buildPod(pod));
    this.report(pod, at);
  }

  report(pod: PodPlan, at = this.site.now()): void {
    const report = podReport(pod);
    if (report) this.site.report(pod.identity, report, at);
  }

  remove(pod: PodPlan): void {
    const { identity, placement } = pod;
    pod.state = 'terminating';
    if (placement) this.addresses.delete(placement.podIP);
    this.site.remove(identity);
  }

  private place(chosen?: NodePlan): Placement {
    const { random } = this.site;
    const open = this.usable.filter(({ identity }) => !this.cordoned.has(identity.name));
    // The story needs somewhere to put its pods, and a node has only so many addresses.
    const hasRoom = this.addresses.size < open.length * MOST_PODS_PER_NODE;
    for (;;) {
      const { identity, address, subnet } = chosen ?? random.pick(hasRoom ? open : this.usable);
      const podIP = `${subnet}.${random.between(2, 254)}`;
      if (this.addresses.has(podIP)) continue;
      this.addresses.add(podIP);
      return { node: identity.name, hostIP: address, podIP };
    }
  }

  private addNode(index: number, isLast: boolean): NodePlan {
    const { site } = this;
    const { region, version, neglected, nodeTrouble: kind } = site.profile;
    const zone = `${region}-${cyclic(ZONES, index)}`;
    const name = `worker-${zone}-${site.random.suffix(6)}`;
    const node: NodePlan = {
      identity: site.identify('Node', '', name, site.ago(30 * DAY, 90 * DAY)),
      zone,
      pool: index % 4 === 1 ? 'compute' : 'general',
      kubeletVersion: neglected && index < 2 ? neglected.kubelet : version,
      address: `172.${16 + (site.profile.index % 16)}.${index >> 7}.${10 + (index & 127)}`,
      subnet: `10.${128 + (index >> 8)}.${index & 255}`,
      trouble: isLast && kind ? { kind, since: site.ago(20 * MINUTE, 50 * MINUTE) } : undefined,
    };
    site.put(buildNode(node, site.profile, site.now()));
    if (node.trouble?.kind === 'not-ready') site.lostNodes.add(name);
    if (node.trouble) {
      const reason = kind === 'cordoned' ? 'NodeNotSchedulable' : 'NodeNotReady';
      const type = kind === 'cordoned' ? 'Normal' : 'Warning';
      const message = `Node ${name} status is now: ${reason}`;
      const component = 'node-controller';
      site.report(node.identity, { type, reason, message, component }, node.trouble.since);
    }
    return node;
  }
}

/** The event that goes with a pod's entering its state, where there is one. */
function podReport(pod: PodPlan): Report | undefined {
  const { identity, workload, placement } = pod;
  const normal = (reason: string, message: string, component = 'kubelet'): Report => ({
    type: 'Normal',
    reason,
    message,
    component,
  });
  const warning = (...parts: Parameters<typeof normal>): Report => ({
    ...normal(...parts),
    type: 'Warning',
  });
  switch (pod.state) {
    case 'unschedulable':
      return warning('FailedScheduling', NO_ROOM, 'default-scheduler');
    case 'creating': {
      const path = `${identity.namespace}/${identity.name}`;
      const message = `Successfully assigned ${path} to ${placement?.node}`;
      return normal('Scheduled', message, 'default-scheduler');
    }
    case 'pull-failed':
      return warning('Failed', pullFailure(pod));
    case 'pull-back-off':
      return normal('BackOff', `Back-off pulling image "${imageOf(workload)}"`);
    case 'starting':
      return normal('Started', `Started container ${workload.name}`);
    case 'crash-back-off':
      return warning('BackOff', `Back-off restarting failed container ${workload.name}`);
    case 'node-lost':
      return warning('NodeNotReady', 'Node is not ready', 'node-controller');
    case 'terminating':
      return normal('Killing', `Stopping container ${workload.name}`);
    default:
      return undefined;
  }
}
