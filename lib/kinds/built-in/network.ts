import type {
  V1Endpoints,
  V1EndpointSlice,
  V1Ingress,
  V1IngressClass,
  V1NetworkPolicy,
  V1Service,
} from '@kubernetes/client-node';
import type { Health } from '@/lib/api/window';
import { AGE, defineKind, type Wire } from '@/lib/kinds/define';
import { healthy, progressing } from '@/lib/kinds/health';
import { lastWriteTime } from '@/lib/kinds/health-time';
import { abridge, formatLabels, formatSelector, NONE, UNKNOWN, UNSET } from './format';

type Service = Wire<V1Service>;
type Ingress = Wire<V1Ingress>;

/** kubectl cuts lists of hosts, ports and addresses after this many. */
const SHOWN = 3;

function balancerAddresses({ status }: Service | Ingress): string[] {
  const addresses = status?.loadBalancer?.ingress?.map(({ ip, hostname }) => ip || hostname || '');
  return [...new Set(addresses)].filter(Boolean).sort();
}

function reachedAt({ status }: Service | Ingress): unknown[] {
  return status?.loadBalancer?.ingress?.flatMap(({ ip, hostname }) => [ip, hostname]) ?? [];
}

function balancerHealth(object: Service | Ingress): Health {
  const isAssigned = object.status?.loadBalancer?.ingress?.length;
  return isAssigned ? healthy('AddressAssigned') : progressing('AddressPending');
}

function externalAddresses(service: Service): string | undefined {
  const { type, externalName, externalIPs = [] } = service.spec ?? {};
  switch (type) {
    case 'ClusterIP':
    case 'NodePort':
      return externalIPs.join(',') || NONE;
    case 'LoadBalancer':
      return [...balancerAddresses(service), ...externalIPs].join(',') || '<pending>';
    case 'ExternalName':
      return externalName;
    default:
      return UNKNOWN;
  }
}

function servicePorts({ spec }: Service): string {
  const ports = spec?.ports?.map(({ port, nodePort, protocol = 'TCP' }) =>
    nodePort ? `${port}:${nodePort}/${protocol}` : `${port}/${protocol}`,
  );
  return ports?.join(',') || NONE;
}

export const services = defineKind<Service>({
  columns: [
    { title: 'Type', read: ({ spec }) => spec?.type },
    { title: 'Cluster-IP', unique: true, read: ({ spec }) => spec?.clusterIP || NONE },
    { title: 'External-IP', read: externalAddresses },
    { title: 'Port(s)', read: servicePorts },
    AGE,
    { title: 'Selector', wide: true, read: ({ spec }) => formatLabels(spec?.selector) },
  ],
  fields: {
    'spec.clusterIP': ({ spec }) => spec?.clusterIP,
    'spec.type': ({ spec }) => spec?.type,
  },
  health: (service) =>
    service.spec?.type === 'LoadBalancer' ? balancerHealth(service) : healthy('Active'),
  since: lastWriteTime,
  addresses: ({ spec, status }) => [
    ...[spec?.clusterIP, spec?.externalName, spec?.clusterIPs, spec?.externalIPs].flat(),
    ...reachedAt({ status }),
  ],
});

function readyEndpoints({ subsets }: Wire<V1Endpoints>): string {
  if (!subsets?.length) return NONE;
  const targets = subsets.flatMap(({ addresses, ports }) => {
    const hosts = addresses?.map(({ ip = '' }) => ip) ?? [];
    if (!ports?.length) return hosts;
    return ports.flatMap(({ port }) =>
      hosts.map((host) => (host.includes(':') ? `[${host}]:${port}` : `${host}:${port}`)),
    );
  });
  return abridge(targets, SHOWN);
}

export const endpoints = defineKind<Wire<V1Endpoints>>({
  columns: [{ title: 'Endpoints', unique: true, read: readyEndpoints }, AGE],
  addresses: ({ subsets = [] }) =>
    subsets.flatMap(({ addresses = [] }) => addresses.map(({ ip }) => ip)),
});

function slicePorts({ ports }: Wire<V1EndpointSlice>): string {
  return abridge(ports?.map(({ port, name }) => String(port ?? name ?? '*')) ?? [], SHOWN) || UNSET;
}

function sliceAddresses(slice: Wire<V1EndpointSlice>): string {
  return (
    abridge(slice.endpoints?.flatMap(({ addresses }) => addresses ?? []) ?? [], SHOWN) || UNSET
  );
}

export const endpointSlices = defineKind<Wire<V1EndpointSlice>>({
  columns: [
    { title: 'AddressType', read: ({ addressType }) => addressType },
    { title: 'Ports', read: slicePorts },
    { title: 'Endpoints', unique: true, read: sliceAddresses },
    AGE,
  ],
  addresses: (slice) => slice.endpoints?.flatMap(({ addresses }) => addresses) ?? [],
});

/** kubectl counts the rest by rules, with a host or without. */
function ingressHosts({ spec }: Ingress): string {
  const rules = spec?.rules ?? [];
  const named = rules.filter(({ host }) => host).slice(0, SHOWN);
  const hosts = named.map(({ host }) => host).join(',') || '*';
  const isCut = named.length === SHOWN && named.at(-1) !== rules.at(-1);
  return isCut ? `${hosts} + ${rules.length - SHOWN} more...` : hosts;
}

export const ingresses = defineKind<Ingress>({
  columns: [
    { title: 'Class', read: ({ spec }) => spec?.ingressClassName ?? NONE },
    { title: 'Hosts', read: ingressHosts },
    { title: 'Address', read: (ingress) => balancerAddresses(ingress).join(',') },
    { title: 'Ports', read: ({ spec }) => (spec?.tls?.length ? '80, 443' : '80') },
    AGE,
  ],
  health: balancerHealth,
  addresses: ({ spec, status }) => [
    ...(spec?.rules?.map(({ host }) => host) ?? []),
    ...(spec?.tls?.flatMap(({ hosts }) => hosts) ?? []),
    ...reachedAt({ status }),
  ],
});

function classParameters({ spec }: Wire<V1IngressClass>): string {
  if (!spec?.parameters) return NONE;
  const { kind, apiGroup, name } = spec.parameters;
  return apiGroup ? `${kind}.${apiGroup}/${name}` : `${kind}/${name}`;
}

export const ingressClasses = defineKind<Wire<V1IngressClass>>({
  columns: [
    { title: 'Controller', read: ({ spec }) => spec?.controller },
    { title: 'Parameters', read: classParameters },
    AGE,
  ],
});

export const networkPolicies = defineKind<Wire<V1NetworkPolicy>>({
  columns: [{ title: 'Pod-Selector', read: ({ spec }) => formatSelector(spec?.podSelector) }, AGE],
});
