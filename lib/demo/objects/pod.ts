import { DEPLOYMENTS } from '@/lib/demo/catalogue/workloads';
import { cyclic, digest, suffixFrom, uidFrom } from '@/lib/demo/random';
import { DAY, MINUTE, SECOND, timestamp } from '@/lib/demo/time';
import type { KubeObject } from '@/lib/kube/object';
import { assemble, CONTROLLER_MANAGER, labelsOf, ownedBy } from './metadata';
import type { PodPlan } from './pod-plan';
import { podStatusOf } from './pod-status';
import { GRACE_SECONDS, imageOf, podSpecOf } from './pod-template';

function accountVolume(name: string): object {
  const fieldRef = { apiVersion: 'v1', fieldPath: 'metadata.namespace' };
  const sources = [
    { serviceAccountToken: { expirationSeconds: 3607, path: 'token' } },
    { configMap: { name: 'kube-root-ca.crt', items: [{ key: 'ca.crt', path: 'ca.crt' }] } },
    { downwardAPI: { items: [{ path: 'namespace', fieldRef }] } },
  ];
  return { name, projected: { sources, defaultMode: 420 } };
}

/** About 8 kB of JSON that depends on the plan alone. */
export function buildPod(plan: PodPlan): KubeObject {
  const { identity, workload, owner, placement, state, since } = plan;
  const account = `kube-api-access-${suffixFrom(5, identity.uid)}`;
  const mountPath = '/var/run/secrets/kubernetes.io/serviceaccount';
  const claim = { name: 'data', persistentVolumeClaim: { claimName: `data-${identity.name}` } };
  const metadata = {
    generateName: `${owner.name}-`,
    labels: { ...labelsOf(workload), ...plan.labels },
    annotations: { 'example.com/config-checksum': digest('config', imageOf(workload)) },
    ownerReferences: ownedBy(owner),
    ...(state === 'terminating' && {
      deletionTimestamp: timestamp(since + GRACE_SECONDS * SECOND),
      deletionGracePeriodSeconds: GRACE_SECONDS,
    }),
  };
  const spec = {
    ...podSpecOf(workload, {
      volumes: [...(workload.storage ? [claim] : []), accountVolume(account)],
      mounts: [{ name: account, readOnly: true, mountPath }],
    }),
    nodeName: placement?.node,
    tolerations: ['not-ready', 'unreachable'].map((taint) => ({
      key: `node.kubernetes.io/${taint}`,
      operator: 'Exists',
      effect: 'NoExecute',
      tolerationSeconds: owner.kind === 'DaemonSet' ? undefined : 300,
    })),
    priority: 0,
    enableServiceLinks: true,
    preemptionPolicy: 'PreemptLowerPriority',
  };
  const statusManager = placement ? 'kubelet' : 'kube-scheduler';
  const authors = { manager: CONTROLLER_MANAGER, statusManager, at: since };
  return assemble(identity, { metadata, spec, status: podStatusOf(plan) }, authors);
}

/**
 * A pod that needs no cluster around it, for load. Each index gives another name, uid and container
 * id; one pod in a hundred is in a crash loop.
 */
export function samplePod(seed: string, index: number, now: number): KubeObject {
  const workload = cyclic(DEPLOYMENTS, index);
  const hash = suffixFrom(10, imageOf(workload));
  const createdAt = now - MINUTE - ((index * 7919 * SECOND) % (30 * DAY));
  const identify = (apiVersion: string, kind: string, name: string) => {
    const uid = uidFrom(seed, name);
    return { apiVersion, kind, namespace: workload.namespace, name, uid, createdAt };
  };
  const owner = identify('apps/v1', 'ReplicaSet', `${workload.name}-${hash}`);
  const node = Math.floor(index / 30);
  const subnet = `${(node >> 8) & 255}.${node & 255}`;
  const crashing = index % 100 === 99;
  return buildPod({
    identity: identify('v1', 'Pod', `${owner.name}-${index.toString(36).padStart(5, '0')}`),
    workload,
    owner,
    labels: { 'pod-template-hash': hash },
    placement: {
      node: `node-${node}`,
      hostIP: `172.16.${subnet}`,
      podIP: `10.${subnet}.${2 + (index % 30)}`,
    },
    state: crashing ? 'crash-back-off' : 'ready',
    since: createdAt + 9 * SECOND,
    restarts: crashing ? 1 + (index % 47) : 0,
  });
}
