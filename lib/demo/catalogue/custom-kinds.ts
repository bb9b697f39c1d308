import { DAY, timestamp } from '@/lib/demo/time';
import type { ObjectMeta } from '@/lib/kube/object';
import type { ClusterProfile } from './clusters';
import { DEPLOYMENTS } from './workloads';

export interface CustomInstance {
  namespace: string;
  name: string;
  spec: object;
  status: object;
  /** Why it is not Ready, if it is not. */
  trouble?: { reason: string; message: string };
}

export interface CustomKind {
  group: string;
  version: string;
  /** A version that only a neglected cluster still serves. */
  retired?: string;
  kind: string;
  plural: string;
  shortName: string;
  /** Printer columns, beside the Ready and Age that every kind here has. */
  columns: { name: string; type: string; jsonPath: string }[];
  /** The labels and annotations of the CRD. */
  marks?(profile: ClusterProfile): Pick<ObjectMeta, 'labels' | 'annotations'>;
  servedIn(profile: ClusterProfile): boolean;
  instances(profile: ClusterProfile, now: number): CustomInstance[];
}

export function publicHost(name: string, { name: cluster }: ClusterProfile): string {
  return `${name}.${cluster}.example.com`;
}

const certificates: CustomKind = {
  group: 'pki.example.com',
  version: 'v1',
  retired: 'v1beta1',
  kind: 'Certificate',
  plural: 'certificates',
  shortName: 'cert',
  columns: [
    { name: 'Host', type: 'string', jsonPath: '.spec.hosts[0]' },
    { name: 'Secret', type: 'string', jsonPath: '.spec.secretName' },
    { name: 'Expires', type: 'string', jsonPath: '.status.notAfter' },
  ],
  servedIn: () => true,
  instances: (profile, now) =>
    DEPLOYMENTS.filter(({ exposed }) => exposed).map(({ namespace, name }, index) => {
      const failing = profile.env === 'dev' && name === 'login';
      return {
        namespace,
        name,
        spec: { hosts: [publicHost(name, profile)], secretName: `${name}-tls`, issuer: 'public' },
        status: { notAfter: timestamp(now + (failing ? 3 : 40 + 11 * index) * DAY) },
        trouble: failing
          ? { reason: 'RenewalFailed', message: 'The DNS challenge record was not found' }
          : undefined,
      };
    }),
};

const databases: CustomKind = {
  group: 'data.example.com',
  version: 'v1',
  kind: 'Database',
  plural: 'databases',
  shortName: 'db',
  columns: [
    { name: 'Engine', type: 'string', jsonPath: '.spec.engine' },
    { name: 'Size', type: 'string', jsonPath: '.spec.size' },
  ],
  servedIn: () => true,
  instances: ({ env, nodeTrouble }) =>
    [
      { namespace: 'payments', name: 'ledger', engine: 'postgres-17', size: '750Gi' },
      { namespace: 'identity', name: 'profiles', engine: 'postgres-16', size: '120Gi' },
      { namespace: 'shop', name: 'cart', engine: 'valkey-8', size: '16Gi' },
    ].map(({ namespace, name, engine, size }) => {
      const replicas = env === 'prod' ? 3 : 1;
      const resources =
        env === 'prod' ? { cpu: '2', memory: '8Gi' } : { cpu: '500m', memory: '1Gi' };
      const lost = nodeTrouble === 'not-ready' && name === 'profiles' ? 1 : 0;
      return {
        namespace,
        name,
        spec: { engine, size, replicas, resources, secretName: `${namespace}-credentials` },
        status: { endpoint: `${name}.db.internal.example.com`, readyReplicas: replicas - lost },
      };
    }),
};

const pipelines: CustomKind = {
  group: 'data.example.com',
  version: 'v1',
  kind: 'Pipeline',
  plural: 'pipelines',
  shortName: 'pipe',
  columns: [{ name: 'State', type: 'string', jsonPath: '.status.state' }],
  servedIn: () => true,
  instances: ({ env, region }) =>
    ['sessions', 'fraud-scores'].map((name) => ({
      namespace: 'analytics',
      name,
      spec: {
        memoryOverhead: '384Mi',
        stages: [
          { name: 'coordinator', workers: 1, cpu: '500m', memory: '1Gi' },
          { name: 'worker', workers: env === 'prod' ? 6 : 2, cpu: '2', memory: '4Gi' },
        ],
      },
      status: { state: region === 'ap' && name === 'sessions' ? 'RESTARTING' : 'RUNNING' },
    })),
};

const queues: CustomKind = {
  group: 'messaging.example.com',
  version: 'v1beta1',
  kind: 'Queue',
  plural: 'queues',
  shortName: 'mq',
  columns: [
    { name: 'Partitions', type: 'integer', jsonPath: '.spec.partitions' },
    { name: 'Retention', type: 'string', jsonPath: '.spec.retention' },
  ],
  servedIn: ({ provider }) => provider === 'aws',
  instances: ({ env, region }) => [
    {
      namespace: 'shop',
      name: 'orders',
      spec: { partitions: 12, retention: '168h' },
      status: { lag: region === 'us' ? 48_210 : 12 },
    },
    {
      namespace: 'analytics',
      name: 'clickstream',
      spec: { partitions: 48, retention: '24h' },
      status: { lag: 340 },
      trouble:
        env === 'staging'
          ? { reason: 'QuotaExceeded', message: 'The broker allows 32 partitions; 48 are needed' }
          : undefined,
    },
  ],
};

export const CUSTOM_KINDS: CustomKind[] = [certificates, databases, pipelines, queues];
