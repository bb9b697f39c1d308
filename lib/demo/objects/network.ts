import type { Workload } from '@/lib/demo/catalogue/workloads';
import type { KubeObject } from '@/lib/kube/object';
import { assemble, selectorOf, type Identity } from './metadata';

/** A `clusterIP` of 'None' makes it headless. */
export function buildService(
  identity: Identity,
  workload: Workload,
  clusterIP: string,
): KubeObject {
  return assemble(identity, {
    metadata: { labels: selectorOf(workload) },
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

export function buildIngress(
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
