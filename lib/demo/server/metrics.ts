import type { Clock } from '@/lib/async/clock';
import { timestamp } from '@/lib/demo/time';
import { METRICS_GROUP } from '@/lib/kube/metrics';
import { listAt, textAt, type KubeObject } from '@/lib/kube/object';
import { matchesLabels, parseLabelSelector } from '@/lib/kube/selectors/label-selector';
import type { Exchange } from './exchange';
import type { SimulatedKind } from './kinds';
import type { ResourcePath } from './route';
import { notFound, StatusError } from './status';
import type { Store } from './store';

const VERSION = 'v1beta1';
const API_VERSION = `${METRICS_GROUP}/${VERSION}`;

type Measured = 'pods' | 'nodes';

/** In cores and bytes. */
export interface Amounts {
  cpu: number;
  memory: number;
}

/**
 * Plain amounts are those of a node, or of a pod's first container. Without `at`, it was measured
 * at the time of each request.
 */
export type Measurement = (Amounts | { containers: Record<string, Amounts> }) & { at?: number };

export const METRICS_KINDS: SimulatedKind[] = (['nodes', 'pods'] as const).map((resource) => ({
  group: METRICS_GROUP,
  resource,
  kind: resource === 'pods' ? 'PodMetrics' : 'NodeMetrics',
  singular: '',
  versions: [VERSION],
  namespaced: resource === 'pods',
  shortNames: [],
  custom: false,
  hasStatus: false,
  verbs: ['get', 'list'],
}));

export interface MetricsControls {
  /** Sets what a pod or node uses, or with undefined that it has no sample. It must also exist. */
  set(kind: Measured, namespace: string, name: string, usage: Measurement | undefined): void;
  /** Measures the objects that `set` has not been called for. By default they have no sample. */
  measure: (kind: Measured, object: KubeObject) => Measurement | undefined;
  /** While it is set, such as to 503 or 403, every request for usage gets that status. */
  failWith: number | undefined;
  /** How many requests for usage have arrived, failed ones included. */
  readonly requests: number;
}

function quantities({ cpu, memory }: Amounts): object {
  return { cpu: `${Math.round(cpu * 1e9)}n`, memory: `${Math.round(memory / 1024)}Ki` };
}

function figuresOf(kind: Measured, object: KubeObject, usage: Measurement): object {
  if ('containers' in usage) {
    const containers = Object.entries(usage.containers);
    return { containers: containers.map(([name, one]) => ({ name, usage: quantities(one) })) };
  }
  if (kind === 'nodes') return { usage: quantities(usage) };
  const name = textAt(listAt(object, 'spec', 'containers')[0], 'name') || 'main';
  return { containers: [{ name, usage: quantities(usage) }] };
}

/** metrics.k8s.io as metrics-server serves it: get and list, with no watch and no paging. */
export class MetricsApi implements MetricsControls {
  measure: MetricsControls['measure'] = () => undefined;
  failWith: number | undefined;
  requests = 0;
  private readonly given = new Map<string, Measurement | undefined>();

  constructor(
    private readonly store: Store,
    private readonly clock: Clock,
  ) {}

  set(kind: Measured, namespace: string, name: string, usage: Measurement | undefined): void {
    this.given.set(`${kind}/${namespace}/${name}`, usage);
  }

  serve(exchange: Exchange, path: ResourcePath, verb: string): void {
    const { namespace, name } = path;
    const served = METRICS_KINDS.find(({ resource }) => path.kindId.startsWith(`${resource}.`));
    if (!served || path.version !== VERSION || path.subresource) throw notFound();
    if (namespace && !served.namespaced) throw notFound();
    this.requests++;
    if (this.failWith) throw new StatusError(this.failWith);
    const kind = served.resource as Measured;

    if (verb === 'get') {
      const object = this.store.get(kind, namespace, name);
      const item = object && this.itemOf(kind, object);
      if (!item) throw new StatusError(404, `${path.kindId} "${name}" not found`);
      const type = { kind: served.kind, apiVersion: API_VERSION };
      return exchange.send(200, JSON.stringify({ ...type, ...item }));
    }
    if (verb !== 'list') throw new StatusError(405, `${verb} is not supported on ${path.kindId}`);
    const selector = parseLabelSelector(exchange.query.get('labelSelector') ?? '');
    const items = this.store
      .list(kind)
      .filter(({ metadata }) => !namespace || metadata.namespace === namespace)
      .filter(({ metadata }) => matchesLabels(selector, metadata.labels ?? {}))
      .flatMap((object) => this.itemOf(kind, object) ?? []);
    const list = { kind: `${served.kind}List`, apiVersion: API_VERSION, metadata: {}, items };
    exchange.send(200, JSON.stringify(list));
  }

  private itemOf(kind: Measured, object: KubeObject): object | undefined {
    const { name, namespace, labels } = object.metadata;
    const key = `${kind}/${namespace ?? ''}/${name}`;
    const usage = this.given.has(key) ? this.given.get(key) : this.measure(kind, object);
    if (!usage) return undefined;
    const now = this.clock.now();
    return {
      metadata: { name, namespace, creationTimestamp: timestamp(now), labels },
      timestamp: timestamp(usage.at ?? now),
      window: '15s',
      ...figuresOf(kind, object, usage),
    };
  }
}
