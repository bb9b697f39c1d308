import { createHash } from 'node:crypto';
import { apiVersionOf } from '@/lib/kube/reference';
import type { Exchange } from './exchange';
import { byPreference, type SimulatedKind } from './kinds';
import { notFound, unavailable } from './status';

const AGGREGATED = 'g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList';
const VERBS = ['delete', 'get', 'list', 'patch', 'watch'];

export interface Offer {
  kinds: SimulatedKind[];
  failedGroups: ReadonlySet<string>;
  legacyOnly: boolean;
}

export interface DiscoveryPath {
  root: 'api' | 'apis';
  group?: string;
  version?: string;
}

function namedGroups({ kinds }: Offer): string[] {
  const served = kinds.filter((kind) => kind.group && kind.versions.length > 0);
  return [...new Set(served.map((kind) => kind.group))];
}

function versionsOf({ kinds }: Offer, group: string): string[] {
  const versions = kinds.flatMap((kind) => (kind.group === group ? kind.versions : []));
  return [...new Set(versions)].sort(byPreference);
}

function kindsAt({ kinds }: Offer, group: string, version: string): SimulatedKind[] {
  return kinds.filter((kind) => kind.group === group && kind.versions.includes(version));
}

function aggregatedResource(kind: SimulatedKind, version: string): object {
  const responseKind = { group: kind.group, version, kind: kind.kind };
  return {
    resource: kind.resource,
    responseKind,
    scope: kind.namespaced ? 'Namespaced' : 'Cluster',
    singularResource: kind.singular,
    verbs: kind.verbs ?? VERBS,
    ...(kind.shortNames.length > 0 && { shortNames: kind.shortNames }),
    ...(kind.hasStatus && {
      subresources: [{ subresource: 'status', responseKind, verbs: ['get'] }],
    }),
  };
}

function aggregatedGroup(offer: Offer, group: string): object {
  const versions = versionsOf(offer, group).map((version) => {
    if (offer.failedGroups.has(group)) return { version, freshness: 'Stale' };
    const kinds = kindsAt(offer, group, version);
    const resources = kinds.map((kind) => aggregatedResource(kind, version));
    return { version, resources, freshness: 'Current' };
  });
  return { metadata: group ? { name: group } : {}, versions };
}

function sendAggregated(exchange: Exchange, offer: Offer, groups: string[]): void {
  const json = JSON.stringify({
    kind: 'APIGroupDiscoveryList',
    apiVersion: 'apidiscovery.k8s.io/v2',
    metadata: {},
    items: groups.map((group) => aggregatedGroup(offer, group)),
  });
  const etag = `"${createHash('sha256').update(json).digest('hex')}"`;
  const headers = { etag, vary: 'Accept', 'content-type': `application/json;${AGGREGATED}` };
  if (exchange.headers['if-none-match'] === etag) exchange.send(304, '', headers);
  else exchange.send(200, json, headers);
}

function legacyGroup(offer: Offer, group: string): object {
  const versions = versionsOf(offer, group).map((version) => ({
    groupVersion: apiVersionOf({ group, version }),
    version,
  }));
  if (versions.length === 0) throw notFound();
  return { name: group, versions, preferredVersion: versions[0] };
}

function legacyResources(offer: Offer, group: string, version: string): object {
  const kinds = kindsAt(offer, group, version);
  if (kinds.length === 0) throw notFound();
  if (offer.failedGroups.has(group)) throw unavailable();
  const resources = kinds.flatMap(({ resource, kind, namespaced, ...rest }) => {
    const shortNames = rest.shortNames.length > 0 ? rest.shortNames : undefined;
    const common = { namespaced, kind };
    const { verbs = VERBS } = rest;
    const main = { name: resource, singularName: rest.singular, verbs, shortNames };
    const status = { name: `${resource}/status`, singularName: '', verbs: ['get'] };
    return (rest.hasStatus ? [main, status] : [main]).map((item) => ({ ...item, ...common }));
  });
  const groupVersion = apiVersionOf({ group, version });
  return { kind: 'APIResourceList', apiVersion: 'v1', groupVersion, resources };
}

function legacyDocument(offer: Offer, { root, group, version }: DiscoveryPath): object {
  if (version) return legacyResources(offer, group ?? '', version);
  if (group) return { kind: 'APIGroup', apiVersion: 'v1', ...legacyGroup(offer, group) };
  if (root === 'api') return { kind: 'APIVersions', versions: ['v1'] };
  const groups = namedGroups(offer).map((name) => legacyGroup(offer, name));
  return { kind: 'APIGroupList', apiVersion: 'v1', groups };
}

export function sendDiscovery(exchange: Exchange, offer: Offer, path: DiscoveryPath): void {
  const atRoot = !path.group && !path.version;
  const asked = AGGREGATED.split(';').every((parameter) => exchange.accepts(parameter));
  if (atRoot && asked && !offer.legacyOnly) {
    sendAggregated(exchange, offer, path.root === 'api' ? [''] : namedGroups(offer));
  } else {
    exchange.send(200, JSON.stringify(legacyDocument(offer, path)));
  }
}

export function sendVersion(exchange: Exchange, version: string): void {
  const [major, minor] = version.replace(/^v/, '').split('.');
  const info = { major, minor, gitVersion: version, compiler: 'gc', platform: 'linux/amd64' };
  exchange.send(200, JSON.stringify(info));
}
