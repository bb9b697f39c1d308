import type { Channel } from '@/lib/async/channel';
import { onAbort } from '@/lib/async/lifetime';
import { PermanentError, type ObjectKey } from '@/lib/controllers/definition';
import type {
  HostCalls,
  PinSpec,
  PinStatus,
  PinUpdate,
  RegistryCalls,
  Write,
} from '@/lib/controllers/protocol';
import { parseLosslessJson } from '@/lib/kube/json';
import type { KubeObject } from '@/lib/kube/object';
import type { ServedResource } from '@/lib/kube/reference';

export type HostChannel = Channel<HostCalls, RegistryCalls>;

/** One kind of one cluster in the main thread's cache. Every call throws once it has ended. */
export interface Pin {
  /** Undefined until the first update. */
  status: PinStatus | undefined;
  get(key: ObjectKey): Promise<KubeObject | undefined>;
  listOwned(owner: ObjectKey): Promise<KubeObject[]>;
  write(served: ServedResource, write: Write): Promise<void>;
  retry(): void;
}

/** The cluster has understood the request, and will always refuse it. */
const PERMANENT_STATUSES = [400, 413, 422];

const parse = (text: string): KubeObject => parseLosslessJson(text) as KubeObject;

/** The worker's client for the cache on the main thread. */
export class CacheClient {
  private readonly listeners = new Map<number, (update: PinUpdate) => void>();
  private nextId = 1;

  constructor(readonly host: HostChannel) {}

  async getCrd(cluster: string, name: string): Promise<KubeObject | undefined> {
    const text = await this.host.ask('getCrd', [cluster, name]);
    return text === undefined ? undefined : (JSON.parse(text) as KubeObject);
  }

  /** The pin ends when the signal aborts. */
  pin(spec: PinSpec, onUpdate: (update: PinUpdate) => void, signal: AbortSignal): Pin {
    const { host } = this;
    const id = this.nextId++;
    const whileOpen = async <Result>(ask: () => Promise<Result>): Promise<Result> => {
      signal.throwIfAborted();
      const result = await ask();
      signal.throwIfAborted();
      return result;
    };
    const pin: Pin = {
      status: undefined,
      async get(key) {
        const text = await whileOpen(() => host.ask('get', [id, key]));
        return text === undefined ? undefined : parse(text);
      },
      async listOwned(owner) {
        const texts = await whileOpen(() => host.ask('listOwned', [id, owner]));
        if (!texts) throw new Error(`${spec.kind} may not be listed in ${owner.namespace}`);
        return texts.map(parse);
      },
      async write(served, write) {
        const failure = await whileOpen(() => host.ask('write', [id, served, write]));
        if (!failure) return;
        const isPermanent = PERMANENT_STATUSES.includes(failure.status ?? 0);
        throw isPermanent ? new PermanentError(failure.message) : new Error(failure.message);
      },
      retry: () => host.tell('retryPin', id),
    };
    this.listeners.set(id, (update) => {
      pin.status = update.status ?? pin.status;
      onUpdate(update);
    });
    host.tell('openPin', id, spec);
    onAbort(signal, () => {
      this.listeners.delete(id);
      host.tell('closePin', id);
    });
    return pin;
  }

  receive(updates: PinUpdate[]): void {
    for (const update of updates) this.listeners.get(update.pin)?.(update);
  }
}
