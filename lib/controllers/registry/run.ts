import { randomUUID } from 'node:crypto';
import { isCurrent } from '@/lib/api/coverage';
import { messageOf } from '@/lib/api/errors';
import type { ControllerInfo, InstanceName } from '@/lib/api/features/controllers';
import { Backoff, type BackoffPolicy } from '@/lib/async/backoff';
import type { Clock } from '@/lib/async/clock';
import { Timer } from '@/lib/async/timer';
import type {
  Context,
  ControllerDefinition,
  CrdFacts,
  ObjectKey,
  Owned,
} from '@/lib/controllers/definition';
import { keyId, type PinUpdate } from '@/lib/controllers/protocol';
import { kindId, type ServedResource } from '@/lib/kube/reference';
import type { CacheClient, Pin } from './cache-client';
import { WorkQueue } from './work-queue';

/** Everything that a run is created from. A change to any of it starts a new run. */
export interface Plan {
  crdUid: string | undefined;
  served: ServedResource;
  owned?: { served: ServedResource; ownerLabel: string };
}

export interface RunContext {
  cache: CacheClient;
  backoff: BackoffPolicy;
  clock: Clock;
  onChange(): void;
}

const WORKERS = 4;
const LONGEST_MESSAGE = 1000;

/** Ends a reconcile that needs a kind which is not current. Every key is due again when it is. */
class NotYet extends Error {}

export function describeError(error: unknown): string {
  return messageOf(error).slice(0, LONGEST_MESSAGE);
}

/** An instance from its start to its stop. Its pins, queue and timers all end with one signal. */
export class Run {
  readonly id = randomUUID();
  readonly pin: Pin;
  readonly queue: WorkQueue<ObjectKey>;
  readonly counts: Pick<ControllerInfo, 'reconciles' | 'errors' | 'lastError'> = {
    reconciles: 0,
    errors: 0,
    lastError: null,
  };
  /** Its kind has been listed in full. */
  hasStarted = false;
  isSettled = false;

  private readonly ownedPin: Pin | undefined;
  /** Every key that has an object, or had one when it was last reconciled. */
  private readonly keys = new Map<string, ObjectKey>();
  private readonly startBackoff: Backoff;
  private readonly retry: Timer;

  constructor(
    private readonly name: InstanceName,
    private readonly definition: ControllerDefinition,
    readonly plan: Plan,
    private crd: CrdFacts,
    private readonly shared: RunContext,
    private readonly signal: AbortSignal,
  ) {
    const { cache, backoff, clock } = shared;
    const { cluster, crd: kind } = name;
    this.startBackoff = new Backoff(backoff, clock);
    this.retry = new Timer(clock, signal, () => {
      for (const pin of this.refusedPins()) pin.retry();
      this.retryRefusals();
    });
    this.queue = new WorkQueue({
      idOf: keyId,
      workers: WORKERS,
      backoff,
      clock,
      signal,
      work: (key) => this.reconcile(key),
      onDone: (key, failure) => this.count(key, failure),
    });
    // A controller that reads nothing leaves the kind at the version that its table shows.
    const version = definition.reconcile && plan.served.version;
    this.pin = cache.pin({ cluster, kind, version }, (update) => this.follow(update), signal);
    if (plan.owned) {
      const { served, ownerLabel } = plan.owned;
      const spec = { cluster, kind: kindId(served), version: served.version, ownerLabel };
      this.ownedPin = cache.pin(spec, (update) => this.followOwned(update), signal);
    }
  }

  /** The CRD has changed, and so may the outcome for any key. */
  crdChanged(crd: CrdFacts): void {
    this.crd = crd;
    this.reconcileAll();
  }

  private follow({ status, keys, isSnapshot }: PinUpdate): void {
    this.hasStarted ||=
      status !== undefined && (isCurrent(status.state) || status.state === 'stale');
    for (const key of keys) this.keys.set(keyId(key), key);
    if (isSnapshot) this.reconcileAll();
    else for (const key of keys) this.queue.add(key);
    this.changed();
  }

  private followOwned({ status, keys, isSnapshot }: PinUpdate): void {
    if (status || isSnapshot) this.reconcileAll();
    else for (const key of keys) if (this.keys.has(keyId(key))) this.queue.add(key);
    this.changed();
  }

  private reconcileAll(): void {
    for (const key of this.keys.values()) this.queue.add(key);
  }

  private changed(): void {
    this.isSettled ||= this.hasStarted && this.queue.isIdle;
    this.retryRefusals();
    this.shared.onChange();
  }

  /** The cache retries every other failure by itself. */
  private retryRefusals(): void {
    if (this.refusedPins().length > 0 && !this.retry.isSet)
      this.retry.set(this.startBackoff.next());
  }

  private refusedPins(): Pin[] {
    return [this.pin, this.ownedPin].filter(
      (pin): pin is Pin => pin?.status?.state === 'forbidden',
    );
  }

  private async reconcile(key: ObjectKey): Promise<void> {
    const { name, signal } = this;
    const context: Context = {
      cluster: name.cluster,
      served: this.plan.served,
      crd: this.crd,
      signal,
      owned: this.owned(),
      get: async (wanted) => {
        const object = await this.pin.get(wanted);
        // Answers and updates arrive in order, so a new object of this name will add the key again.
        if (!object) this.keys.delete(keyId(wanted));
        return object;
      },
      publish: (about, types) => {
        signal.throwIfAborted();
        this.shared.cache.host.tell('publish', name, this.id, about, types);
      },
    };
    await this.definition.reconcile?.(key, context).catch((error: unknown) => {
      if (!(error instanceof NotYet)) throw error;
    });
  }

  private owned(): Owned | undefined {
    const pin = this.ownedPin;
    const served = this.plan.owned?.served;
    if (!pin || !served) return undefined;
    return {
      served,
      async list(owner) {
        const { state = 'syncing', message = '' } = pin.status ?? {};
        if (isCurrent(state)) return pin.listOwned(owner);
        if (['syncing', 'absent', 'stale'].includes(state)) throw new NotYet();
        throw new Error(`${served.kind} objects cannot be listed: ${message}`);
      },
      create: (object) => pin.write(served, { verb: 'create', object }),
      delete: ({ metadata: { namespace = '', name, uid } }) =>
        pin.write(served, { verb: 'delete', key: { namespace, name }, uid }),
    };
  }

  private count(key: ObjectKey, failure?: { error: unknown }): void {
    this.counts.reconciles++;
    if (failure) {
      this.counts.errors++;
      const message = describeError(failure.error);
      this.counts.lastError = {
        at: new Date(this.shared.clock.now()).toISOString(),
        ...key,
        message,
      };
    }
    this.changed();
  }
}
