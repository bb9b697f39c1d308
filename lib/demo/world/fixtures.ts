/** The objects of a cluster that are created once and never change. */

import { publicHost } from '@/lib/demo/catalogue/custom-kinds';
import { TEAMS, type Workload } from '@/lib/demo/catalogue/workloads';
import { buildBudget, buildMetricsApi } from '@/lib/demo/objects/availability';
import { buildConfigMap, buildNamespace, buildSecret } from '@/lib/demo/objects/configuration';
import { assemble, CONTROLLER_MANAGER } from '@/lib/demo/objects/metadata';
import { buildIngress, buildService } from '@/lib/demo/objects/network';
import { buildDaemonSet, buildStatefulSet, revisionOf } from '@/lib/demo/objects/sets';
import { buildClaim, buildVolume } from '@/lib/demo/objects/storage';
import { DAY, HOUR, SECOND } from '@/lib/demo/time';
import type { NodePool } from './node-pool';
import type { Site } from './site';

export function addNamespaces(site: Site): void {
  for (const name of Object.keys(TEAMS)) {
    const inside = (kind: string, objectName: string) => site.identify(kind, name, objectName);
    site.put(buildNamespace(site.identify('Namespace', '', name)));
    site.put(assemble(inside('ServiceAccount', 'default'), {}, { manager: CONTROLLER_MANAGER }));
    site.put(buildConfigMap(inside('ConfigMap', 'kube-root-ca.crt'), { 'ca.crt': 'placeholder' }));
    site.put(buildSecret(inside('Secret', `${name}-credentials`), 'Opaque', ['api-key']));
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
