import type { SimulatedCluster } from '@/lib/demo/simulator';
import type { KubeObject } from '@/lib/kube/object';
import { pod, type Seeds, type SiteOptions } from './site';

const MIB = 2 ** 20;

const SIZED = { requests: { cpu: '500m', memory: '256Mi' }, limits: { memory: '512Mi' } };

function container(name: string, image: string, rest: object = {}): object {
  return { name, image, resources: SIZED, ...rest };
}

function placed(name: string, namespace: string, spec: object, phase = 'Running'): KubeObject {
  const plain = pod(name, { namespace });
  return {
    ...plain,
    spec: { nodeName: 'worker', ...spec },
    status: { ...(plain.status as object), phase },
  };
}

function seedCommon(cluster: SimulatedCluster, zone: string, env: string): void {
  for (const [name, team] of Object.entries({ shop: 'web', pay: 'money' })) {
    cluster.put('namespaces', { metadata: { name, labels: { team, env } } });
  }
  cluster.put('nodes', {
    metadata: { name: 'worker', labels: { 'topology.kubernetes.io/zone': zone } },
    status: { allocatable: { cpu: '4', memory: '8Gi' } },
  });
  for (const [kind, name, replicas] of [
    ['deployments.apps', 'cart', 2],
    ['statefulsets.apps', 'ledger', 1],
  ] as const) {
    cluster.put(kind, { metadata: { name, namespace: 'shop' }, spec: { replicas } });
  }
}

export function cart(name: string, tag: string): KubeObject {
  return placed(name, 'shop', { containers: [container('app', `shop/cart:${tag}`)] });
}

/** Seven pods, of which each but the carts is the awkward case of one question. Only east has metrics. */
export const QUESTIONS_FLEET: Seeds = {
  east(cluster) {
    seedCommon(cluster, 'east-a', 'prod');
    cluster.put('configmaps', { metadata: { name: 'settings', namespace: 'shop' } });
    const privileged = { securityContext: { privileged: true } };
    const pods = [
      cart('cart-1', '2.0'),
      cart('cart-2', '2.0'),
      placed('tuner', 'shop', {
        initContainers: [container('sysctl', 'busybox:latest', privileged)],
        containers: [container('app', `tuner:latest@sha256:${'a'.repeat(64)}`)],
        volumes: [{ name: 'settings', configMap: { name: 'settings' } }],
      }),
      placed('meshed', 'pay', {
        containers: [container('app', 'pay'), container('proxy', 'proxy', { resources: {} })],
      }),
      placed(
        'done',
        'pay',
        { containers: [container('app', 'job:1', { resources: { requests: { cpu: '8' } } })] },
        'Succeeded',
      ),
    ];
    for (const one of pods) cluster.put('pods', one);
    const { metrics } = cluster;
    metrics.set('pods', 'shop', 'cart-1', { cpu: 0.25, memory: 480 * MIB });
    metrics.set('pods', 'shop', 'cart-2', {
      cpu: 1.2,
      memory: 128 * MIB,
      at: Date.now() - 3_600_000,
    });
    metrics.set('pods', 'shop', 'tuner', { cpu: 0.01, memory: 64 * MIB });
    metrics.set('nodes', '', 'worker', { cpu: 1, memory: 2048 * MIB });
  },
  west(cluster) {
    seedCommon(cluster, 'west-a', 'preprod');
    cluster.put('pods', cart('cart-3', '2.0'));
    cluster.put('pods', cart('cart-4', '1.9'));
  },
};

export const QUESTIONS_OPTIONS: SiteOptions = { withMetrics: ['east'] };
