import { isPathSegment, type GroupResource } from '@/lib/kube/reference';
import { StatusError } from './status';

export const GATEWAY_PREFIX = '/k8s';

export interface ResourceRoute extends GroupResource {
  version: string;
  /** '' for all namespaces, or for a cluster-scoped kind. */
  namespace: string;
  /** '' for the collection. */
  name: string;
  subresource: string;
  /** The request uses the older `/watch/` path. */
  isWatch: boolean;
}

export interface Route {
  /** Undefined for the whole fleet. */
  cluster: string | undefined;
  /**
   * The request uses Karmada's `search/cache`, where a name gives a list of all objects that have
   * it.
   */
  isSearch: boolean;
  /** The path as a cluster would be asked for it. */
  segments: string[];
  /** Undefined for discovery, and for any other path that is not a resource. */
  resource: ResourceRoute | undefined;
}

const SEARCH = ['apis', 'search.karmada.io', 'v1alpha1'];

/** `*` stands for a cluster's name. */
const PREFIXES = [
  { pattern: ['clusters', '*'] },
  { pattern: ['apis', 'cluster.karmada.io', 'v1alpha1', 'clusters', '*', 'proxy'] },
  { pattern: [...SEARCH, 'proxying', 'karmada', 'proxy'] },
  { pattern: [...SEARCH, 'search', 'cache'], isSearch: true },
];

export function isGatewayPath(path: string): boolean {
  return path === GATEWAY_PREFIX || path.startsWith(`${GATEWAY_PREFIX}/`);
}

/** kubectl decodes a `%2F` in its server's URL, so a name's slashes may come either way. */
export function parseRoute(path: string, isCluster: (name: string) => boolean): Route {
  const all = path.slice(GATEWAY_PREFIX.length).split('/').filter(Boolean).map(decoded);
  if (all[0] === 'clusters') {
    const nameOf = (length: number): string => all.slice(1, 1 + length).join('/');
    const length = all.findLastIndex(
      (_, parts) =>
        isCluster(nameOf(parts)) && (parts === 1 || ROOTS.includes(all[1 + parts] ?? 'api')),
    );
    if (length > 1) all.splice(1, length, nameOf(length));
  }
  const prefix = PREFIXES.find(({ pattern }) =>
    pattern.every((part, index) => (part === '*' ? index < all.length : part === all[index])),
  );
  const segments = all.slice(prefix?.pattern.length ?? 0);
  const odd = segments.find((segment) => !isPathSegment(segment));
  if (odd) throw new StatusError(400, `"${odd}" cannot be part of a path`);
  const cluster = prefix && all[prefix.pattern.indexOf('*')];
  return {
    // To Karmada's cluster proxy, a star is every cluster.
    cluster: cluster === '*' && !isCluster(cluster) ? undefined : cluster,
    isSearch: prefix?.isSearch ?? false,
    segments,
    resource: resourceOf(segments),
  };
}

/** What the path of a Kubernetes API begins with. */
const ROOTS = ['api', 'apis', 'version', 'openapi', 'healthz', 'livez', 'readyz'];

function resourceOf([root, ...path]: string[]): ResourceRoute | undefined {
  if (root !== 'api' && root !== 'apis') return undefined;
  const [group = '', version = '', ...rest] = root === 'api' ? ['', ...path] : path;
  const isWatch = rest[0] === 'watch';
  if (isWatch) rest.shift();
  const isOfNamespace = group === '' && (rest[2] === 'status' || rest[2] === 'finalize');
  const isInNamespace = rest[0] === 'namespaces' && rest.length > 2 && !isOfNamespace;
  const namespace = isInNamespace ? rest.splice(0, 2)[1]! : '';
  const [resource, name = '', subresource = ''] = rest;
  return resource ? { group, version, namespace, resource, name, subresource, isWatch } : undefined;
}

function decoded(segment: string): string {
  try {
    return decodeURIComponent(segment);
  } catch {
    throw new StatusError(400, 'the path has a "%" that encodes nothing');
  }
}
