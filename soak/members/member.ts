import type { Etcd } from '@/e2e/support/servers/etcd';
import { base64, type ContextSpec, type Scratch } from '@/e2e/support/kubeconfigs';
import { startRealFleet, type RealCluster } from '@/e2e/support/servers/real-fleet';
import { Random, uidFrom } from '@/lib/demo/random';
import type { KubeObject } from '@/lib/kube/object';
import { CONFIG_MAPS, CRDS_PATH, CUSTOM, DEFINITION, type Kind } from '@/soak/kinds';
import { until } from '@/soak/until';
import { Front } from './front';
import { Wire } from './wire';
import { Writer } from './writer';

/** How members differ. */
export interface Traits {
  name: string;
  speaksHttp2: boolean;
  /** Without one, watches and continue tokens expire as soon as etcd is compacted. */
  hasWatchCache: boolean;
  /** Its ConfigMaps take more than one page. */
  hasLongList: boolean;
}

const LONG_LIST = 520;

/** Any four in a row have each mixture of protocol and watch cache. */
export function traitsOf(index: number): Traits {
  return {
    name: `member-${index + 1}`,
    speaksHttp2: index % 2 === 0,
    hasWatchCache: index % 4 === 1 || index % 4 === 2,
    hasLongList: index === 0,
  };
}

/** A real API server with an etcd of its own. Fleetglass reaches it by wire, then front. */
export class Member {
  readonly name: string;
  readonly front: Front;
  readonly writer: Writer;
  wire!: Wire;
  context!: ContextSpec;
  private stored = 0;

  private constructor(
    readonly traits: Traits,
    readonly cluster: RealCluster,
    readonly etcd: Etcd,
    private readonly scratch: Scratch,
    seed: string,
  ) {
    this.name = traits.name;
    this.front = new Front(cluster);
    this.writer = new Writer(cluster, new Random(`${seed} ${traits.name}`));
  }

  static async start(
    traits: Traits,
    seed: string,
    scratch: Scratch,
    { signal, defer }: { signal: AbortSignal; defer(stop: () => Promise<unknown>): void },
  ): Promise<Member> {
    const apiServerFlags = [`--watch-cache=${traits.hasWatchCache}`];
    const fleet = await startRealFleet({ clusters: [traits.name], apiServerFlags });
    defer(fleet.stop);
    const member = new Member(traits, fleet.cluster(traits.name), fleet.etcd, scratch, seed);

    const keys = await fleet.ca.issueServer(['127.0.0.1']);
    member.wire = new Wire(await member.front.listen(keys, traits.speaksHttp2, signal));
    member.front.onServerLost = () => member.wire.cut();
    const server = `https://${await member.wire.listen(signal)}`;
    member.context = {
      cluster: { server, 'certificate-authority-data': base64(fleet.ca.cert) },
      user: { tokenFile: member.saveToken() },
    };

    await member.define();
    if (traits.hasLongList) await member.store(CONFIG_MAPS, 'default', LONG_LIST);
    void member.writer.run(signal);
    return member;
  }

  /** Puts the present token where Fleetglass reads it, and returns the path. */
  saveToken(): string {
    return this.scratch.write(`${this.name}.token`, this.front.token);
  }

  /** Creates the CRD, and waits until it takes objects. */
  async define(): Promise<void> {
    await this.cluster.create(CRDS_PATH, DEFINITION);
    await until(async () => void (await this.writer.put(CUSTOM, 'first')));
  }

  /** Asked of the server itself, past the proxies. A kind that it does not serve has no objects. */
  async list({ api, resource }: Kind): Promise<KubeObject[]> {
    const path = `${api}/${resource}`;
    const { status, json } = await this.cluster.request<{ items: KubeObject[] }>('GET', path);
    if (status !== 200 && status !== 404) throw new Error(`${this.name} gave ${status}`);
    return status === 404 ? [] : json.items;
  }

  /** Writes so many objects straight to etcd, which is far quicker. A second call changes them. */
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
    return `${this.cluster.etcdPrefix}/${kind.stored}/${namespace}/`;
  }

  /** Moves etcd's revision on without changing any object. */
  async advance(revisions: number): Promise<void> {
    for (let done = 0; done < revisions; done++) await this.etcd.put('/clock', `${done}`);
  }
}
