import { cyclic } from '@/lib/demo/random';

export interface ClusterProfile {
  name: string;
  index: number;
  env: string;
  region: string;
  provider: string;
  version: string;
  pods: number;
  /** What is wrong with the cluster's last node. */
  nodeTrouble?: 'not-ready' | 'cordoned';
  /**
   * Set for an outdated cluster, which has old kubelets, an old CRD version and a failing metrics
   * API.
   */
  neglected?: { kubelet: string };
}

const PROFILES: Omit<ClusterProfile, 'name' | 'index'>[] = [
  { env: 'prod', region: 'eu', provider: 'aws', version: 'v1.33.5', pods: 420 },
  {
    env: 'prod',
    region: 'us',
    provider: 'aws',
    version: 'v1.33.5',
    pods: 460,
    nodeTrouble: 'not-ready',
  },
  {
    env: 'prod',
    region: 'ap',
    provider: 'gcp',
    version: 'v1.32.9',
    pods: 310,
    neglected: { kubelet: 'v1.29.15' },
  },
  {
    env: 'staging',
    region: 'eu',
    provider: 'aws',
    version: 'v1.34.1',
    pods: 220,
    nodeTrouble: 'cordoned',
  },
  { env: 'staging', region: 'us', provider: 'gcp', version: 'v1.33.6', pods: 200 },
  { env: 'dev', region: 'eu', provider: 'on-prem', version: 'v1.34.3', pods: 160 },
];

/** A larger fleet repeats the profiles: the seventh cluster is prod-eu-2. */
export function clusterProfile(index: number): ClusterProfile {
  const profile = cyclic(PROFILES, index);
  const ordinal = Math.floor(index / PROFILES.length) + 1;
  return { ...profile, index, name: `${profile.env}-${profile.region}-${ordinal}` };
}

export const DEFAULT_CLUSTERS = PROFILES.length;
