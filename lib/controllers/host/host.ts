import type { InstanceName } from '@/lib/api/controllers';
import { Backoff, type BackoffPolicy } from '@/lib/async/backoff';
import { Channel, type Handlers, type Thread } from '@/lib/async/channel';
import { systemClock } from '@/lib/async/clock';
import { onAbort } from '@/lib/async/lifetime';
import type { Fleet } from '@/lib/cache/fleet';
import { CRDS } from '@/lib/clusters/default-kinds';
import type { ControllerSettings } from '@/lib/controllers/definition';
import {
  instanceId,
  type HostCalls,
  type InstanceReport,
  type RegistryCalls,
} from '@/lib/controllers/protocol';
import type { RuleSet } from '@/lib/interpreter/rules/rule-set';
import { readBody } from '@/lib/storage/bodies/block';
import { CrdOutlines } from './crd-outlines';
import { ControllerPins } from './pins';
import { Publications } from './publications';
import { writeToMember } from './write';

export interface HostOptions {
  fleet: Fleet;
  rules(): RuleSet | undefined;
  settings: ControllerSettings;
  isReadOnly?: boolean;
  spawn(): Thread;
  onDeath(cause: unknown): void;
  signal: AbortSignal;
}

interface Session {
  thread: Thread;
  channel: Channel<RegistryCalls, HostCalls>;
  outlines: CrdOutlines;
  pins: ControllerPins;
  /** How many ticks ago the worker was last asked something, unless it has answered. */
  unanswered: number | undefined;
  /** The serial of the CRDs that its last report was about. */
  reported: number;
}

const TICK_MS = 50;

/** A worker that answers nothing for 30 s is stuck. Ticks, because a laptop's sleep is not that. */
const STUCK_TICKS = 600;

/** A dead worker's pins stay this long, so that its successor finds the caches warm. */
const HANDOVER_MS = 15_000;

const RESPAWN: BackoffPolicy = { firstMs: 200, longestMs: 10_000, forgetAfterMs: 60_000 };

/** The main thread's side of the registry. A worker that dies or sticks is replaced and catches up. */
export class ControllerHost {
  readonly publications = new Publications();
  /** The worker's last report. */
  instances: InstanceReport[] = [];
  workerRestarts = 0;
  private session: Session | undefined;
  private readonly respawn = new Backoff(RESPAWN);
  private respawnAt = 0;

  constructor(private readonly options: HostOptions) {
    systemClock.every(TICK_MS, options.signal, () => this.tick());
    onAbort(options.signal, () => void this.session?.thread.terminate());
  }

  /** A test for clusters: whether the worker has yet to report on their CRDs as they now are. */
  clustersBehind(): (cluster: string) => boolean {
    return this.session?.outlines.unknownAt(this.session.reported) ?? (() => this.hasCrds);
  }

  /** Returns whether this replica runs it. */
  restart(name: InstanceName): boolean {
    if (!this.instances.some((one) => instanceId(one) === instanceId(name))) return false;
    this.session?.channel.tell('restart', name);
    return true;
  }

  private get hasCrds(): boolean {
    return this.options.fleet.caches.find(CRDS)!.store.table.size > 0;
  }

  private tick(): void {
    const isWanted = this.hasCrds || this.instances.length > 0;
    if (!this.session && isWanted && Date.now() >= this.respawnAt) this.session = this.start();
    const { session } = this;
    if (!session) return;
    if (session.unanswered !== undefined) {
      if (++session.unanswered === STUCK_TICKS) this.end(session, 'it answered nothing for 30 s');
      return;
    }
    const clusters = session.outlines.take(this.options.rules());
    if (clusters.length > 0) session.channel.tell('setCrds', clusters, session.outlines.serial);
    session.unanswered = 0;
    session.channel.ask('update', [session.pins.take()]).then(
      () => (session.unanswered = undefined),
      () => undefined,
    );
  }

  private start(): Session {
    const { fleet, spawn, settings } = this.options;
    const thread = spawn();
    const pins = new ControllerPins(fleet);
    const handlers = this.handlers(pins, () => (this.session === session ? session : undefined));
    const session: Session = {
      thread,
      pins,
      outlines: new CrdOutlines(fleet),
      unanswered: undefined,
      reported: 0,
      channel: new Channel(thread, handlers),
    };
    thread.once('error', (error) => this.end(session, error));
    thread.once('exit', () => this.end(session, 'it exited'));
    session.channel.tell('configure', settings);
    return session;
  }

  private end(session: Session, cause: unknown): void {
    const { signal, onDeath } = this.options;
    if (this.session !== session) return;
    this.session = undefined;
    session.channel.close();
    session.thread.terminate();
    if (signal.aborted) return;
    onDeath(cause);
    this.workerRestarts++;
    this.respawnAt = Date.now() + this.respawn.next();
    const starting = {
      state: 'starting',
      since: new Date().toISOString(),
      isSettled: false,
    } as const;
    const message = 'the worker is being replaced';
    this.instances = this.instances.map((one) => ({ ...one, ...starting, message }));
    const handover = setTimeout(() => {
      forget();
      session.pins.closeAll();
    }, HANDOVER_MS);
    const forget = onAbort(signal, () => clearTimeout(handover));
  }

  private handlers(
    pins: ControllerPins,
    ifCurrent: () => Session | undefined,
  ): Handlers<HostCalls> {
    const { fleet, isReadOnly } = this.options;
    return {
      getCrd(cluster, name) {
        const found = fleet.caches.find(CRDS)!.store.get({ cluster, namespace: '', name });
        return found && readBody(found.body).toString();
      },
      openPin: (pin, spec) => ifCurrent() && pins.open(pin, spec),
      closePin: (pin) => pins.close(pin),
      retryPin: (pin) => pins.retry(pin),
      get: (pin, key) => pins.get(pin, key),
      listOwned: (pin, owner) => pins.listOwned(pin, owner),
      write(pin, served, write) {
        if (isReadOnly) return { message: 'Fleetglass runs with --read-only' };
        const spec = ifCurrent() && pins.specOf(pin);
        return spec
          ? writeToMember(fleet, spec.cluster, served, write)
          : { message: 'it has stopped' };
      },
      publish: (...publication) => ifCurrent() && this.publications.put(...publication),
      report: (instances, serial) => {
        const session = ifCurrent();
        if (!session) return;
        session.reported = serial;
        this.instances = instances;
        this.publications.sweep(instances);
      },
    };
  }
}
