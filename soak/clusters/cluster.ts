import { base64, type ContextSpec, type Scratch } from '@/e2e/support/kubeconfigs';
import type { Etcd } from '@/e2e/support/servers/etcd';
import { startRealFleet, type RealCluster } from '@/e2e/support/servers/real-fleet';
import { Random, uidFrom } from '@/lib/demo/random';
import type { KubeObject } from '@/lib/kube/object';
import { CONFIG_MAPS, CRDS_PATH, CUSTOM, DEFINITION, type Kind } from '@/soak/kinds';
import { until } from '@/soak/until';
import { FaultProxy } from './fault-proxy';
import { TcpRelay } from './tcp-relay';
import { Writer } from './writer';

/** The ways in which the clusters differ. */
export interface Traits {
  name: string;
  speaksHttp2: boolean;
  /** Without a watch cache, watches and continue tokens expire as soon as etcd is compacted. */
  hasWatchCache: boolean;
  /** True if the cluster's ConfigMaps take more than one page. */
  hasLongList: boolean;
}

const LONG_LIST = 520;

/** Any four consecutive clusters cover every combination of protocol and watch cache. */
export function traitsOf(index: number): Traits {
  return {
    name: `member-${index + 1}`,
    speaksHttp2: index % 2 === 0,
    hasWatchCache: index % 4 === 1 || index % 4 === 2,
    hasLongList: index === 0,
  };
}

/**
 * A real API server with its own etcd. Fleetglass reaches it through the TCP relay, then the HTTP
 * proxy.
 */
export class SoakCluster {
  readonly name: string;
  readonly proxy: FaultProxy;
  readonly writer: Writer;
  relay!: TcpRelay;
  context!: ContextSpec;
  private stored = 0;

  private constructor(
    readonly traits: Traits,
    readonly apiServer: RealCluster,
    readonly etcd: Etcd,
    private readonly scratch: Scratch,
    seed: string,
  ) {
    this.name = traits.name;
    this.proxy = new FaultProxy(apiServer);
    this.writer = new Writer(apiServer, new Random(`${seed} ${traits.name}`));
  }

  static async start(
    traits: Traits,
    seed: string,
    scratch: Scratch,
    { signal, defer }: { signal: AbortSignal; defer(stop: () => Promise<unknown>): void },
  ): Promise<SoakCluster> {
    const apiServerFlags = [`--watch-cache=${traits.hasWatchCache}`];
    const fleet = await startRealFleet({ clusters: [traits.name], apiServerFlags });
    defer(fleet.stop);
    const cluster = new SoakCluster(traits, fleet.cluster(traits.name), fleet.etcd, scratch, seed);

    const keys = await fleet.ca.issueServer(['127.0.0.1']);
    cluster.relay = new TcpRelay(await cluster.proxy.listen(keys, traits.speaksHttp2, signal));
    cluster.proxy.onServerLost = () => cluster.relay.cut();
    const server = `https://${await cluster.relay.listen(signal)}`;
    cluster.context = {
      cluster: { server, 'certificate-authority-data': base64(fleet.ca.cert) },
      user: { tokenFile: cluster.saveToken() },
    };

    await cluster.define();
    if (traits.hasLongList) await cluster.store(CONFIG_MAPS, 'default', LONG_LIST);
    void cluster.writer.run(signal);
    return cluster;
  }

  /** Writes the current token to the file that Fleetglass reads, and returns its path. */
  saveToken(): string {
    return this.scratch.write(`${this.name}.token`, this.proxy.token);
  }

  /** Creates the CRD, and waits until its objects can be created. */
  async define(): Promise<void> {
    await this.apiServer.create(CRDS_PATH, DEFINITION);
    await until(async () => void (await this.writer.put(CUSTOM, 'first')));
  }

  /**
   * Lists from the API server directly, bypassing the proxies. A kind that is not served has no
   * objects.
   */
  async list({ api, resource }: Kind): Promise<KubeObject[]> {
    const path = `${api}/${resource}`;
    const { status, json } = await this.apiServer.request<{ items: KubeObject[] }>('GET', path);
    if (status !== 200 && status !== 404) throw new Error(`${this.name} gave ${status}`);
    return status === 404 ? [] : json.items;
  }

  /**
   * Writes `count` objects straight to etcd, which is far quicker than the API. A second call
   * updates them.
   */
  store(kind: Kind, namespace: string, count: number): Promise<void> {
    const entries = Array.from({ length: count }, (_, index): [string, string] => {
      const name = `stored-${index}`;
      const { metadata, ...rest } = kind.make(name, ++this.stored);
      const uid = uidFrom(this.name, kind.id, namespace, name);
      const object = { ...rest, metadata: { ...metadata, namespace, uid } };
      return [this.folderOf(kind, namespace) + name, JSON.stringify(object)];
    });
    return this.etcd.putAll(entries);
  }

  folderOf(kind: Kind, namespace: string): string {
    return `${this.apiServer.etcdPrefix}/${kind.stored}/${namespace}/`;
  }

  /** Advances etcd's revision without changing any object. */
  async advance(revisions: number): Promise<void> {
    for (let done = 0; done < revisions; done++) await this.etcd.put('/clock', `${done}`);
  }
}
