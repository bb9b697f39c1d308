import { randomBytes } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import { systemClock, type Clock } from '@/lib/async/clock';
import { METRICS_GROUP } from '@/lib/kube/metrics';
import { sendDiscovery, sendVersion } from './discovery';
import type { Exchange } from './exchange';
import { Lists } from './lists';
import { serveLog } from './logs';
import { METRICS_KINDS, MetricsApi } from './metrics';
import { routeOf, type ResourcePath, type Route } from './route';
import {
  notFound,
  refuseFutureVersion,
  requestedVersion,
  StatusError,
  unavailable,
} from './status';
import { Store, type StoredKind } from './store';
import { viewOf } from './view';
import { sendWatchError, serveWatch, type Watch, type WatchHost } from './watch';
import { scaleOf, storedObject, Writes } from './writes';

const REQUEST_LOG_LIMIT = 2000;
const DEFAULT_VERSION = 'v1.34.3';

export interface ApiOptions {
  /** Such as `/k8s/clusters/c-1`. Nothing is served outside it. */
  pathPrefix?: string;
  /** Serve no aggregated discovery, like a server before 1.27. */
  legacyDiscovery?: boolean;
  /** Honour `sendInitialEvents`. Otherwise it gets an ERROR event with code 500. */
  streamingLists?: boolean;
  /** Ids of built-in kinds that this cluster does not serve. */
  withoutKinds?: string[];
  /** Serve metrics.k8s.io, as a cluster with metrics-server does. */
  metrics?: boolean;
  version?: string;
  /** For the bookmarks and timeouts of watches. */
  clock?: Clock;
}

export interface LoggedRequest {
  method: string;
  /** As received: with any prefix, without the query. */
  path: string;
  query: URLSearchParams;
  headers: IncomingHttpHeaders;
}

export interface InterceptedRequest extends LoggedRequest {
  verb: 'get' | 'list' | 'watch' | 'other';
  kindId?: string;
  /** Undefined for a request across all namespaces. */
  namespace?: string;
}

export type Fault =
  | { status: number; message?: string; retryAfter?: number }
  | { watchError: number }
  | 'hang'
  | 'cut-mid-body';

export type InterceptRule = (request: InterceptedRequest) => Fault | undefined;

/** Gives the JSON with which a Service answers a GET. */
export type ProxiedHandler = (query: URLSearchParams) => object;

function verbOf({ method, query }: Exchange, route: Route): InterceptedRequest['verb'] {
  if (method !== 'GET' || route.to !== 'resource') return 'other';
  if (route.name) return 'get';
  return ['true', '1'].includes(query.get('watch') ?? '') ? 'watch' : 'list';
}

function refusing(exchange: Exchange, answer: () => void): void {
  try {
    answer();
  } catch (error) {
    exchange.refuse(error instanceof StatusError ? error : new StatusError(500, String(error)));
  }
}

/** The Kubernetes API, over one store. */
export class ApiServer implements WatchHost {
  token = randomBytes(24).toString('base64url');
  readonly store: Store;
  readonly writes: Writes;
  readonly metrics: MetricsApi;
  readonly prefix: string;
  readonly streamingLists: boolean;
  readonly clock: Clock;
  readonly lists = new Lists();
  readonly watches = new Set<Watch>();
  readonly requests: LoggedRequest[] = [];
  readonly rules = new Set<InterceptRule>();
  readonly proxied = new Map<string, ProxiedHandler>();
  readonly failedGroups = new Set<string>();

  constructor(private readonly options: ApiOptions) {
    this.store = new Store(options.withoutKinds ?? [], () => this.endUnservedWatches());
    this.writes = new Writes(this.store);
    this.prefix = (options.pathPrefix ?? '').replace(/^\/?/, '/').replace(/\/$/, '');
    this.streamingLists = options.streamingLists ?? false;
    this.clock = options.clock ?? systemClock;
    this.metrics = new MetricsApi(this.store, this.clock);
  }

  currentVersion(): number {
    return this.store.version;
  }

  handle(exchange: Exchange): void {
    refusing(exchange, () => this.answer(exchange));
  }

  endUnservedWatches(): void {
    for (const watch of this.watches) {
      if (!this.served(watch.view) || this.failedGroups.has(watch.view.group)) watch.end();
    }
  }

  private answer(exchange: Exchange): void {
    const { method, path, query, headers } = exchange;
    const logged = { method, path, query, headers };
    if (this.requests.push(logged) > REQUEST_LOG_LIMIT) this.requests.shift();
    if (headers.authorization !== `Bearer ${this.token}`) throw new StatusError(401);

    const route = routeOf(path, this.prefix);
    const verb = verbOf(exchange, route);
    const target = route.to === 'resource' ? route : undefined;
    const namespace = target?.namespace || undefined;
    const fault = this.faultFor({ ...logged, verb, kindId: target?.kindId, namespace });
    if (fault === 'hang') return;
    if (fault === 'cut-mid-body') exchange.cutMidBody = true;
    else if (fault && 'watchError' in fault) {
      return sendWatchError(exchange, new StatusError(fault.watchError));
    } else if (fault) {
      const { status, message, retryAfter: retryAfterSeconds } = fault;
      const details = retryAfterSeconds === undefined ? undefined : { retryAfterSeconds };
      throw new StatusError(status, message, details);
    }

    const proxied = this.proxied.get(path.slice(this.prefix.length));
    if (proxied) return exchange.send(200, JSON.stringify(proxied(query)));

    // A simulated cluster has no RBAC, so everyone may do everything.
    if (method === 'POST' && path.endsWith('subjectaccessreviews')) {
      return exchange.send(201, JSON.stringify({ status: { allowed: true } }));
    }
    const isCreation = method === 'POST' && target?.kindId === 'jobs.batch';
    if (method !== 'GET' && !target?.name && !isCreation) throw notFound();
    switch (route.to) {
      case 'resource':
        return this.serveResource(exchange, route, verb);
      case 'discovery': {
        const kinds = [...this.store.kinds.values()].map(({ kind }) => kind);
        if (this.options.metrics) kinds.push(...METRICS_KINDS);
        const legacyOnly = this.options.legacyDiscovery ?? false;
        const offer = { kinds, failedGroups: this.failedGroups, legacyOnly };
        return sendDiscovery(exchange, offer, route);
      }
      case 'version':
        return sendVersion(exchange, this.options.version ?? DEFAULT_VERSION);
      case 'health':
        return exchange.send(200, 'ok', { 'content-type': 'text/plain' });
      case 'nothing':
        throw notFound();
    }
  }

  private faultFor(request: InterceptedRequest): Fault | undefined {
    for (const rule of this.rules) {
      const fault = rule(request);
      const needsWatch = typeof fault === 'object' && 'watchError' in fault;
      if (fault && (!needsWatch || request.verb === 'watch')) return fault;
    }
    return undefined;
  }

  private served({ kindId, version, namespace }: ResourcePath): StoredKind | undefined {
    const stored = this.store.kinds.get(kindId);
    if (!stored?.kind.versions.includes(version)) return undefined;
    return namespace && !stored.kind.namespaced ? undefined : stored;
  }

  private serveResource(exchange: Exchange, path: ResourcePath, verb: string): void {
    if (this.options.metrics && path.kindId.endsWith(`.${METRICS_GROUP}`)) {
      if (this.failedGroups.has(METRICS_GROUP)) throw unavailable();
      return this.metrics.serve(exchange, path, verb);
    }
    const stored = this.served(path);
    if (!stored) throw notFound();
    if (this.failedGroups.has(stored.kind.group)) throw unavailable();
    // Ignoring a selector would pass a wrong answer off as a right one.
    const { query } = exchange;
    if ((query.get('fieldSelector') || query.get('labelSelector')) && verb !== 'list') {
      throw new StatusError(400, 'a simulated cluster evaluates only the selectors of a list');
    }

    const view = viewOf(exchange, path, stored);
    if (verb === 'other') {
      return exchange.onBody((text) =>
        refusing(exchange, () => this.writes.serve(exchange, view, text)),
      );
    }
    if (path.subresource === 'eviction') throw notFound();
    if (path.subresource === 'log') return serveLog(exchange, view);
    if (path.subresource === 'scale') {
      return exchange.send(200, JSON.stringify(scaleOf(storedObject(view), view)));
    }
    if (verb === 'watch') return serveWatch(exchange, view, this);
    if (verb === 'list') return this.lists.send(exchange, view, this.store.version);
    refuseFutureVersion(requestedVersion(exchange.query), this.store.version);
    const entry = stored.collection.get(path.namespace, path.name);
    if (!entry) throw new StatusError(404, `${path.kindId} "${path.name}" not found`);
    exchange.send(200, `${view.object(entry)}\n`);
  }
}
