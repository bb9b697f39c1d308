import type { KubeObject } from '@/lib/kube/object';
import {
  ApiServer,
  type ApiOptions,
  type InterceptRule,
  type LoggedRequest,
  type ProxiedHandler,
} from './server/api-server';
import { Listener, type TransportOptions } from './server/listener';
import type { MetricsControls } from './server/metrics';
import { serveStream } from './server/streams';
import type { StoreSnapshot } from './server/store';
import type { Write } from './server/writes';

export type { Write };

export type { Fault, InterceptedRequest, InterceptRule, LoggedRequest } from './server/api-server';

export interface SimulatorOptions extends ApiOptions, TransportOptions {
  name: string;
}

/**
 * A Kubernetes API server on loopback that can be read, patched and deleted from over HTTP, and
 * filled and broken through this handle.
 * Kinds are named as kubectl does (`pods`, `deployments.apps`), and the namespace of a
 * cluster-scoped object is ''.
 */
export interface SimulatedCluster {
  readonly name: string;
  /** Includes the path prefix. */
  readonly url: string;
  /** The only bearer token accepted. Setting it leaves open watches alone. */
  token: string;
  /** The latest requests, oldest first, refused ones included. */
  readonly requests: LoggedRequest[];
  /** What metrics.k8s.io answers, in a cluster that was started with `metrics: true`. */
  readonly metrics: MetricsControls;

  /**
   * Creates or replaces an object, always at a new version. Giving an existing object another uid
   * deletes it and creates the new one. A namespaced object without a namespace goes to `default`.
   */
  put(kindId: string, object: KubeObject): KubeObject;
  /** Keeps the text as given, apart from its resourceVersion and line breaks. */
  putRaw(kindId: string, json: string): void;
  remove(kindId: string, namespace: string, name: string): void;
  get(kindId: string, namespace: string, name: string): KubeObject | undefined;
  list(kindId: string): KubeObject[];
  /**
   * Calls the listener after each write over HTTP, except dry runs. Returns a function that removes
   * it.
   */
  onWrite(listener: (write: Write) => void): () => void;
  /** Serves one path of the service proxy. `service` is `NAME:PORT`. */
  proxy(namespace: string, service: string, path: string, handler: ProxiedHandler): void;

  openWatches(kindId?: string): number;
  openConnections(): number;
  /** Sends a bookmark now on each watch that asked for them. */
  sendBookmarks(): void;

  /** Cuts every connection and resets new ones until `comeBack`. The address stays the same. */
  goDown(): void;
  comeBack(): void;
  /** Connections are accepted and stay open, but no byte passes until `thaw`. */
  freeze(): void;
  thaw(): void;
  cutWatches(): void;
  /** The watches open now stay open and never send again. */
  silenceWatches(): void;
  /** Expires every version and continue token handed out so far. Open watches go on. */
  compact(): void;
  snapshot(): StoreSnapshot;
  /** Restores the objects and versions, and cuts the watches as a restart of the server would. */
  restore(snapshot: StoreSnapshot): void;
  /** The group turns Stale in discovery, its watches end and its requests get 503. */
  failGroup(group: string): void;
  healGroup(group: string): void;
  /**
   * Adds a rule for authenticated requests, of which the first to return a fault wins. Returns a
   * function that removes it.
   */
  intercept(rule: InterceptRule): () => void;
}

/** What can go wrong between a simulated API server and its clients. */
export type NetworkFaults = Pick<
  Listener,
  'openConnections' | 'goDown' | 'comeBack' | 'freeze' | 'thaw'
>;

/** Aborting the signal leaves no timer or socket. */
export async function startSimulatedCluster(
  options: SimulatorOptions,
  signal: AbortSignal,
): Promise<SimulatedCluster> {
  signal.throwIfAborted();
  const api = new ApiServer(options);
  const listener = new Listener(
    options,
    (exchange) => api.handle(exchange),
    (...upgrade) => serveStream(api, ...upgrade),
  );
  const stop = () => {
    listener.close();
    for (const watch of api.watches) watch.cut();
  };

  let address: string;
  try {
    address = await listener.start();
    signal.throwIfAborted();
  } catch (error) {
    stop();
    throw error;
  }
  signal.addEventListener('abort', stop, { once: true });
  const url = `${options.tls ? 'https' : 'http'}://${address}${api.prefix}`;
  return controlsOf(options.name, url, api, listener);
}

export function controlsOf(
  name: string,
  url: string,
  api: ApiServer,
  listener: NetworkFaults,
): SimulatedCluster {
  const { store, watches } = api;
  const cutWatches = () => watches.forEach((watch) => watch.cut());
  return {
    name,
    url,
    get token() {
      return api.token;
    },
    set token(token) {
      api.token = token;
    },
    requests: api.requests,
    metrics: api.metrics,

    put: (kindId, object) => store.put(kindId, object),
    putRaw: (kindId, json) => store.putRaw(kindId, json),
    remove: (kindId, namespace, name) => store.remove(kindId, namespace, name),
    get: (kindId, namespace, name) => store.get(kindId, namespace, name),
    list: (kindId) => store.list(kindId),
    onWrite(listener) {
      api.writes.listeners.add(listener);
      return () => void api.writes.listeners.delete(listener);
    },
    proxy(namespace, service, path, handler) {
      api.proxied.set(`/api/v1/namespaces/${namespace}/services/${service}/proxy${path}`, handler);
    },

    openWatches: (kindId) =>
      [...watches].filter(({ view }) => !kindId || view.kindId === kindId).length,
    openConnections: () => listener.openConnections,
    sendBookmarks: () => watches.forEach((watch) => watch.bookmark()),

    goDown() {
      listener.goDown();
      cutWatches();
    },
    comeBack: () => listener.comeBack(),
    freeze: () => listener.freeze(),
    thaw: () => listener.thaw(),
    cutWatches,
    silenceWatches: () => watches.forEach((watch) => watch.silence()),
    compact() {
      store.compact();
      api.lists.expireTokens();
    },
    snapshot: () => store.snapshot(),
    restore(snapshot) {
      cutWatches();
      store.restore(snapshot);
      api.lists.expireTokens();
    },
    failGroup(group) {
      api.failedGroups.add(group);
      api.endUnservedWatches();
    },
    healGroup: (group) => void api.failedGroups.delete(group),
    intercept(rule) {
      api.rules.add(rule);
      return () => void api.rules.delete(rule);
    },
  };
}
