import { clusterScoped, namespaced, type Sample } from './sample';

const ports = [{ port: 80 }];
const ips = (count: number) => Array.from({ length: count }, (_, at) => `127.2.0.${at + 1}`);
const addresses = (count: number) => ips(count).map((ip) => ({ ip }));

const balanced = {
  loadBalancer: {
    ingress: [
      { hostname: 'balancer.localhost' },
      { ip: '127.3.0.2', hostname: 'hidden.localhost' },
      { ip: '127.3.0.1' },
      { ip: '127.3.0.1' },
    ],
  },
};

const external = (type: string, status?: object): Sample => ({
  storedUnder: 'services/specs',
  spec: { type, ports, externalIPs: ips(2) },
  status,
});

const subsets = (...list: object[]): Sample => ({
  storedUnder: 'services/endpoints',
  subsets: list,
});

const hosts = (...names: string[]): Sample => ({
  spec: { rules: names.map((name) => ({ host: name && `${name}.localhost` })) },
});

export const NETWORK_SAMPLES = [
  namespaced('v1/services', 'Service', {
    plain: { spec: { ports, selector: { tier: 'front', app: 'web', 'app.kind': 'x' } } },
    headless: { spec: { clusterIP: 'None' } },
    'node-port': {
      spec: {
        type: 'NodePort',
        ports: [
          { name: 'web', port: 80 },
          { name: 'dns', port: 53, protocol: 'UDP' },
        ],
      },
    },
    pending: { spec: { type: 'LoadBalancer', ports } },
    balanced: { spec: { type: 'LoadBalancer', ports }, status: balanced },
    alias: { spec: { type: 'ExternalName', externalName: 'localhost' } },
    external: external('ClusterIP'),
    'external-pending': external('LoadBalancer'),
    'external-balanced': external('LoadBalancer', balanced),
  }),
  namespaced('v1/endpoints', 'Endpoints', {
    empty: {},
    portless: subsets({ addresses: addresses(4) }),
    unready: subsets({ notReadyAddresses: addresses(1), ports }),
    three: subsets({ addresses: addresses(2), ports }, { addresses: [{ ip: '::1' }], ports }),
    many: subsets({ addresses: addresses(2), ports: [80, 81, 82].map((port) => ({ port })) }),
  }),
  namespaced('discovery.k8s.io/v1/endpointslices', 'EndpointSlice', {
    empty: { addressType: 'IPv6' },
    many: {
      storedUnder: 'endpointslices',
      addressType: 'IPv4',
      endpoints: [{ addresses: ips(2) }, { addresses: ips(3) }],
      ports: [{ port: 80 }, { name: 'named' }, {}, { port: 81 }],
    },
  }),
  namespaced('networking.k8s.io/v1/ingresses', 'Ingress', {
    'any-host': hosts(''),
    three: hosts('c', '', 'a', 'b'),
    'three-and-any': hosts('a', 'b', 'c', ''),
    many: hosts('a', '', 'b', 'c', 'd', 'e'),
    secure: {
      spec: { ingressClassName: 'edge', rules: [{}], tls: [{ secretName: 'certificate' }] },
      status: balanced,
    },
  }),
  clusterScoped('networking.k8s.io/v1/ingressclasses', 'IngressClass', {
    plain: { spec: { controller: 'example.com/edge' } },
    core: { spec: { controller: 'example.com/edge', parameters: { kind: 'Node', name: 'a' } } },
    grouped: {
      spec: {
        controller: 'example.com/edge',
        parameters: { apiGroup: 'example.com', kind: 'Tuning', name: 'a' },
      },
    },
  }),
  namespaced('networking.k8s.io/v1/networkpolicies', 'NetworkPolicy', {
    all: { spec: { podSelector: {} } },
    some: { spec: { podSelector: { matchLabels: { 'app.kind': 'x', app: 'web' } } } },
  }),
];
