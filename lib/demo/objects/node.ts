import type { ClusterProfile } from '@/lib/demo/catalogue/clusters';
import { digest } from '@/lib/demo/random';
import { timestamp } from '@/lib/demo/time';
import type { KubeObject } from '@/lib/kube/object';
import { assemble, condition, type Identity } from './metadata';

export interface NodePlan {
  identity: Identity;
  zone: string;
  pool: 'general' | 'compute';
  kubeletVersion: string;
  address: string;
  /** The first three parts of its pods' addresses. */
  subnet: string;
  trouble?: { kind: NonNullable<ClusterProfile['nodeTrouble']>; since: number };
}

/** How each provider labels a node's pool, and its machines of 32 cores and 64 GiB. */
const PROVIDERS: Record<string, { poolLabel: string } & Record<NodePlan['pool'], string>> = {
  aws: { poolLabel: 'eks.amazonaws.com/nodegroup', general: 'c6i.8xlarge', compute: 'c7a.8xlarge' },
  gcp: {
    poolLabel: 'cloud.google.com/gke-nodepool',
    general: 'n2-custom-32-65536',
    compute: 'c2d-highcpu-32',
  },
};

const CONDITIONS = [
  ['MemoryPressure', 'KubeletHasSufficientMemory', 'kubelet has sufficient memory available'],
  ['DiskPressure', 'KubeletHasNoDiskPressure', 'kubelet has no disk pressure'],
  ['PIDPressure', 'KubeletHasSufficientPID', 'kubelet has sufficient PID available'],
  ['Ready', 'KubeletReady', 'kubelet is posting ready status'],
] as const;

function conditionsOf({ identity, trouble }: NodePlan, now: number): object[] {
  return CONDITIONS.map(([type, reason, message]) => {
    if (trouble?.kind !== 'not-ready') {
      const report = { lastHeartbeatTime: timestamp(now), reason, message };
      return condition(type, type === 'Ready', identity.createdAt, report);
    }
    return condition(type, false, trouble.since, {
      status: 'Unknown',
      lastHeartbeatTime: timestamp(trouble.since),
      reason: 'NodeStatusUnknown',
      message: 'Kubelet stopped posting node status.',
    });
  });
}

function taintsOf({ trouble }: NodePlan): object[] | undefined {
  if (!trouble) return undefined;
  const taint = (name: string, effect: string) => ({
    key: `node.kubernetes.io/${name}`,
    effect,
    timeAdded: timestamp(trouble.since),
  });
  return trouble.kind === 'cordoned'
    ? [taint('unschedulable', 'NoSchedule')]
    : [taint('unreachable', 'NoSchedule'), taint('unreachable', 'NoExecute')];
}

export function buildNode(plan: NodePlan, profile: ClusterProfile, now: number): KubeObject {
  const { identity, zone, address, subnet, pool, trouble } = plan;
  const provider = PROVIDERS[profile.provider];
  const labels = {
    'kubernetes.io/arch': 'amd64',
    'kubernetes.io/hostname': identity.name,
    'kubernetes.io/os': 'linux',
    'node-role.kubernetes.io/worker': '',
    'node.kubernetes.io/instance-type': provider?.[pool] ?? `${pool}-32x64`,
    ...(provider && { [provider.poolLabel]: pool }),
    'topology.kubernetes.io/region': profile.region,
    'topology.kubernetes.io/zone': zone,
  };
  const spec = {
    podCIDR: `${subnet}.0/24`,
    providerID: `${profile.provider}://${zone}/${identity.name}`,
    unschedulable: trouble?.kind === 'cordoned' || undefined,
    taints: taintsOf(plan),
  };
  const status = {
    capacity: { cpu: '32', memory: '65838216Ki', pods: '110' },
    allocatable: { cpu: '31750m', memory: '62692488Ki', pods: '110' },
    conditions: conditionsOf(plan, now),
    addresses: [
      { type: 'InternalIP', address },
      { type: 'Hostname', address: identity.name },
    ],
    nodeInfo: {
      machineID: digest(identity.uid).slice(0, 32),
      kernelVersion: '6.12.48',
      osImage: 'Debian GNU/Linux 13 (trixie)',
      containerRuntimeVersion: 'containerd://2.1.4',
      kubeletVersion: plan.kubeletVersion,
      operatingSystem: 'linux',
      architecture: 'amd64',
    },
  };
  const authors = { manager: 'kubelet', statusManager: 'kubelet', at: trouble?.since ?? now };
  return assemble(identity, { metadata: { labels }, spec, status }, authors);
}
