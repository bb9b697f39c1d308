/** The objects of a cluster that are created once and never change. */

import { publicHost } from '@/lib/demo/catalogue/custom-kinds';
import { DEPLOYMENTS, TEAMS, type Workload } from '@/lib/demo/catalogue/workloads';
import {
  assemble,
  CONTROLLER_MANAGER,
  condition,
  selectorOf,
  type Identity,
} from '@/lib/demo/objects/metadata';
import { PULL_SECRET, SHARED_CONFIG } from '@/lib/demo/objects/pod-template';
import { buildDaemonSet, buildStatefulSet, revisionOf } from '@/lib/demo/objects/sets';
import { buildClaim, buildVolume } from '@/lib/demo/objects/storage';
import { DAY, HOUR, SECOND } from '@/lib/demo/time';
import type { KubeObject } from '@/lib/kube/object';
import type { NodePool } from './node-pool';
import { PROMETHEUS } from './prometheus';
import type { Site } from './site';

export function addNamespaces(site: Site): void {
  for (const name of Object.keys(TEAMS)) {
    const inside = (kind: string, objectName: string) => site.identify(kind, name, objectName);
    site.put(buildNamespace(site.identify('Namespace', '', name)));
    site.put(assemble(inside('ServiceAccount', 'default'), {}, { manager: CONTROLLER_MANAGER }));
    site.put(buildConfigMap(inside('ConfigMap', 'kube-root-ca.crt'), { 'ca.crt': 'placeholder' }));
    site.put(buildSecret(inside('Secret', `${name}-credentials`), 'Opaque', ['api-key']));
    const users = DEPLOYMENTS.filter(({ namespace, uses }) => namespace === name && uses);
    if (users.length === 0) continue;
    const { env, region } = site.profile;
    site.put(buildConfigMap(inside('ConfigMap', SHARED_CONFIG), { ENV: env, REGION: region }));
    if (!users.some(({ uses }) => uses?.includes('pull-secret'))) continue;
    const login = inside('Secret', PULL_SECRET);
    site.put(buildSecret(login, 'kubernetes.io/dockerconfigjson', ['.dockerconfigjson']));
  }
}

export function addConfiguration(site: Site, { namespace, name }: Workload): void {
  const { env, region } = site.profile;
  const data = {
    environment: env,
    'log-level': env === 'prod' ? 'info' : 'debug',
    'settings.yaml': `region: ${region}\nrequestTimeout: 5s\nretries: 3\n`,
  };
  site.put(buildConfigMap(site.identify('ConfigMap', namespace, `${name}-config`), data));
}

/** `ordinal` differs for each service of a cluster, and so does the address made from it. */
export function addService(site: Site, workload: Workload, ordinal: number): void {
  const { namespace, name } = workload;
  const clusterIP = workload.storage ? 'None' : `10.96.${ordinal}.${site.random.between(2, 254)}`;
  site.put(buildService(site.identify('Service', namespace, name), workload, clusterIP));
  if (!workload.exposed) return;
  const host = publicHost(name, site.profile);
  const ip = `203.0.113.${10 + (site.profile.index % 240)}`;
  site.put(buildIngress(site.identify('Ingress', namespace, name), workload, { host, ip }));
  const secret = site.identify('Secret', namespace, `${name}-tls`);
  site.put(buildSecret(secret, 'kubernetes.io/tls', ['tls.crt', 'tls.key']));
}

export function addMetricsApi(site: Site): void {
  const identity = site.identify('APIService', '', 'v1beta1.metrics.k8s.io');
  site.put(buildMetricsApi(identity, site.profile.neglected && site.now() - 30 * HOUR));
}

export function addStatefulSet(
  site: Site,
  pool: NodePool,
  workload: Workload,
  replicas: number,
): void {
  const { namespace } = workload;
  const owner = site.identify('StatefulSet', namespace, workload.name);
  site.put(buildStatefulSet(owner, workload, replicas));
  if (workload.minAvailable) {
    const budget = site.identify('PodDisruptionBudget', namespace, workload.name);
    site.put(
      buildBudget(budget, workload, { pods: replicas, minAvailable: workload.minAvailable }),
    );
  }
  for (let ordinal = 0; ordinal < replicas; ordinal++) {
    const name = `${workload.name}-${ordinal}`;
    const claim = site.identify('PersistentVolumeClaim', namespace, `data-${name}`);
    const volume = site.identify('PersistentVolume', '', `pvc-${claim.uid}`);
    site.put(buildVolume(volume, workload, claim));
    site.put(buildClaim(claim, workload, volume));
    const identity = site.identify('Pod', namespace, name, site.ago(10 * DAY, 28 * DAY));
    const labels = {
      'controller-revision-hash': revisionOf(workload),
      'statefulset.kubernetes.io/pod-name': name,
    };
    const since = identity.createdAt + 20 * SECOND;
    pool.start({ identity, workload, owner, labels, state: 'ready', since });
  }
}

export function addDaemonSet(site: Site, pool: NodePool, workload: Workload): void {
  const { namespace } = workload;
  const owner = site.identify('DaemonSet', namespace, workload.name);
  const labels = { 'controller-revision-hash': revisionOf(workload) };
  const pods = pool.nodes.map((node) => {
    const { createdAt } = node.identity;
    const name = `${workload.name}-${site.random.suffix(5)}`;
    const identity = site.identify('Pod', namespace, name, createdAt);
    const lostAt = node.trouble?.kind === 'not-ready' ? node.trouble.since : undefined;
    const state = lostAt === undefined ? 'ready' : 'node-lost';
    const since = lostAt ?? createdAt + 5 * SECOND;
    return pool.start({ identity, workload, owner, labels, state, since }, node);
  });
  const ready = pods.filter(({ state }) => state === 'ready').length;
  site.put(buildDaemonSet(owner, workload, { nodes: pods.length, ready }));
}

/** The PodDisruptionBudget of a workload whose pods are all healthy. */
function buildBudget(
  identity: Identity,
  workload: Workload,
  { pods, minAvailable }: { pods: number; minAvailable: number },
): KubeObject {
  const disruptionsAllowed = Math.max(0, pods - minAvailable);
  const reason = disruptionsAllowed > 0 ? 'SufficientPods' : 'InsufficientPods';
  return assemble(identity, {
    metadata: { generation: 1 },
    spec: { minAvailable, selector: { matchLabels: selectorOf(workload) } },
    status: {
      disruptionsAllowed,
      observedGeneration: 1,
      expectedPods: pods,
      currentHealthy: pods,
      desiredHealthy: minAvailable,
      conditions: [
        condition('DisruptionAllowed', disruptionsAllowed > 0, identity.createdAt, { reason }),
      ],
    },
  });
}

/** The aggregated API of resource metrics, which fails from `failingSince` on. */
function buildMetricsApi(identity: Identity, failingSince?: number): KubeObject {
  const service = { namespace: 'kube-system', name: 'metrics-server', port: 443 };
  const available =
    failingSince === undefined
      ? condition('Available', true, identity.createdAt, { reason: 'Passed' })
      : condition('Available', false, failingSince, {
          reason: 'MissingEndpoints',
          message: 'The service has no ready endpoints',
        });
  const spec = { group: 'metrics.k8s.io', version: 'v1beta1', service, versionPriority: 100 };
  const content = { spec, status: { conditions: [available] } };
  return assemble(identity, content, { statusManager: 'kube-apiserver', at: failingSince });
}

function buildNamespace(identity: Identity): KubeObject {
  const { name } = identity;
  return assemble(identity, {
    metadata: { labels: { 'kubernetes.io/metadata.name': name, team: TEAMS[name] ?? 'platform' } },
    spec: { finalizers: ['kubernetes'] },
    status: { phase: 'Active' },
  });
}

function buildConfigMap(identity: Identity, data: Record<string, string>): KubeObject {
  return assemble(identity, { data });
}

function buildSecret(identity: Identity, type: string, keys: string[]): KubeObject {
  const placeholder = Buffer.from('a placeholder in the demo fleet').toString('base64');
  const data = Object.fromEntries(keys.map((key) => [key, placeholder]));
  return assemble(identity, { type, data });
}

/** A `clusterIP` of 'None' makes it headless. */
function buildService(identity: Identity, workload: Workload, clusterIP: string): KubeObject {
  const known = workload.name === PROMETHEUS.name && { 'app.kubernetes.io/name': 'prometheus' };
  return assemble(identity, {
    metadata: { labels: { ...selectorOf(workload), ...known } },
    spec: {
      type: 'ClusterIP',
      ports: [{ name: 'main', protocol: 'TCP', port: workload.port, targetPort: 'main' }],
      selector: selectorOf(workload),
      clusterIP,
      clusterIPs: [clusterIP],
      sessionAffinity: 'None',
      ipFamilies: ['IPv4'],
    },
    status: { loadBalancer: {} },
  });
}

function buildIngress(
  identity: Identity,
  workload: Workload,
  { host, ip }: { host: string; ip: string },
): KubeObject {
  const backend = { service: { name: workload.name, port: { name: 'main' } } };
  const content = {
    metadata: { generation: 1, labels: selectorOf(workload) },
    spec: {
      ingressClassName: 'gateway',
      tls: [{ hosts: [host], secretName: `${workload.name}-tls` }],
      rules: [{ host, http: { paths: [{ path: '/', pathType: 'Prefix', backend }] } }],
    },
    status: { loadBalancer: { ingress: [{ ip }] } },
  };
  return assemble(identity, content, { statusManager: 'gateway' });
}
