import type { InstanceName } from '@/lib/api/features/controllers';
import type { BackoffPolicy } from '@/lib/async/backoff';
import { type ChangeSignal, anyChange, onChange, Revision } from '@/lib/async/changes';
import type { Handlers, Thread } from '@/lib/async/channel';
import { SupervisedWorker } from '@/lib/async/supervised-worker';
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
import type { Readers } from '@/lib/query/readers';
import { readBody } from '@/lib/storage/bodies/block';
import { CrdOutlines } from './crd-outlines';
import { ControllerPins } from './pins';
import { Publications } from './publications';
import { writeToCluster } from './write';

export interface HostOptions {
  fleet: Fleet;
  readers: Readers;
  rules(): RuleSet | undefined;
  settings: ControllerSettings;
  isReadOnly?: boolean;
  spawn(): Thread;
  onDeath(cause: unknown): void;
  signal: AbortSignal;
}

/** What one worker has been sent. Its successor starts from nothing. */
interface Session {
  outlines: CrdOutlines;
  pins: ControllerPins;
  /** How many heartbeats ago the pending update was sent. Undefined if none is pending. */
  unanswered: number | undefined;
  /** Something has changed since the pending update was sent. */
  isUpdateDue: boolean;
  /** The serial of the CRDs that its last report was about. */
  reported: number;
}

/** The changes within this time share one update. */
const UPDATE_GAP_MS = 50;

/** A worker that is stuck gives no sign of it, so it is sent an update at least this often. */
const HEARTBEAT_MS = 5000;

/** It is stuck after 30 s without an answer. Heartbeats are counted, so a laptop's sleep is not. */
const STUCK_HEARTBEATS = 6;

/** A dead worker's pins stay this long, so that its successor finds the caches warm. */
const HANDOVER_MS = 15_000;

const RESTART: BackoffPolicy = { firstMs: 200, longestMs: 10_000, forgetAfterMs: 60_000 };

/**
 * The main thread's side of the registry. Its worker starts with the first CRD, and one that dies
 * or gets stuck is replaced.
 */
export class ControllerHost {
  readonly publications = new Publications();
  /** Raised when the instances, what they have published or `clustersBehind` may have changed. */
  readonly changes: ChangeSignal;
  /** The worker's last report. */
  instances: InstanceReport[] = [];
  workerRestarts = 0;

  private readonly reports = new Revision();
  /** Raised when the worker needs an update although the cache has not changed. */
  private readonly requests = new Revision();
  private readonly worker: SupervisedWorker<RegistryCalls, HostCalls>;
  private session: Session | undefined;

  /** A change of the rules must raise `fleet.changes`. */
  constructor(private readonly options: HostOptions) {
    const { fleet, spawn, settings, signal } = options;
    const { clock } = fleet;
    const crdChanges = fleet.caches.find(CRDS)!.store.log.changes;
    this.changes = anyChange(this.reports, this.publications.changes, crdChanges);
    this.worker = new SupervisedWorker({
      spawn,
      handlers: (until) => this.openSession(until),
      onStart: (channel) => {
        channel.tell('configure', settings);
        this.requests.raise();
      },
      onDeath: (cause) => this.noteDeath(cause),
      restart: RESTART,
      clock,
      signal,
    });
    const inputs = anyChange(fleet.changes, fleet.rowChanges, this.requests);
    onChange(inputs, { gapMs: UPDATE_GAP_MS, clock, signal }, () => this.update());
    this.requests.raise();
  }

  /** Returns a test for whether the worker has yet to report on a cluster's current CRDs. */
  clustersBehind(): (cluster: string) => boolean {
    return this.session?.outlines.unknownAt(this.session.reported) ?? (() => this.hasCrds);
  }

  /** Returns whether this replica runs that instance. */
  restart(name: InstanceName): boolean {
    if (!this.instances.some((one) => instanceId(one) === instanceId(name))) return false;
    this.worker.channel?.tell('restart', name);
    return true;
  }

  private get hasCrds(): boolean {
    return this.options.readers.openUnrestricted(CRDS)!.select().length > 0;
  }

  /** Sends what has changed. One update is pending at a time, which bounds the worker's queue. */
  private update(isHeartbeat = false): void {
    if (!this.session && this.hasCrds) this.worker.start();
    const { session } = this;
    const { channel } = this.worker;
    if (!session || !channel) return;
    session.isUpdateDue = session.unanswered !== undefined;
    if (session.isUpdateDue) return;

    const clusters = session.outlines.take(this.options.rules());
    if (clusters.length > 0) {
      channel.tell('setCrds', clusters, session.outlines.serial);
      this.reports.raise();
    }
    const updates = session.pins.take();
    if (clusters.length + updates.length === 0 && !isHeartbeat) return;
    session.unanswered = 0;
    const onAnswer = (): void => {
      session.unanswered = undefined;
      if (session.isUpdateDue) this.requests.raise();
    };
    // A call fails only with its worker, and the successor is sent everything.
    channel.ask('update', [updates]).then(onAnswer, () => undefined);
  }

  private heartbeat(session: Session): void {
    if (session.unanswered === undefined) this.update(true);
    else if (++session.unanswered >= STUCK_HEARTBEATS)
      this.worker.fail('it answered nothing for 30 s');
  }

  private noteDeath(cause: unknown): void {
    const { fleet, onDeath, signal } = this.options;
    const { pins } = this.session!;
    this.session = undefined;
    onDeath(cause);
    this.workerRestarts++;
    const since = new Date(fleet.clock.now()).toISOString();
    const message = 'the worker is being replaced';
    this.instances = this.instances.map((one) => ({
      ...one,
      state: 'starting',
      since,
      message,
      isSettled: false,
    }));
    this.reports.raise();
    fleet.clock.after(HANDOVER_MS, signal, () => pins.closeAll());
  }

  /** Begins the session of a new worker, and returns what that worker may ask for. */
  private openSession(until: AbortSignal): Handlers<HostCalls> {
    const { fleet, readers, isReadOnly } = this.options;
    const pins = new ControllerPins(fleet, readers);
    const outlines = new CrdOutlines(fleet, readers);
    const session: Session = {
      pins,
      outlines,
      unanswered: undefined,
      isUpdateDue: false,
      reported: 0,
    };
    this.session = session;
    fleet.clock.every(HEARTBEAT_MS, until, () => this.heartbeat(session));
    return {
      getCrd(cluster, name) {
        const crds = readers.openUnrestricted(CRDS)!;
        const slot = crds.find({ cluster, namespace: '', name });
        return slot === undefined ? undefined : readBody(crds.body(slot));
      },
      // A new pin has its cluster reconciled, which raises `fleet.changes` and so brings an update.
      openPin: (pin, spec) => pins.open(pin, spec),
      closePin: (pin) => pins.close(pin),
      retryPin: (pin) => pins.retry(pin),
      get: (pin, key) => pins.get(pin, key),
      listOwned: (pin, owner) => pins.listOwned(pin, owner),
      write(pin, served, write) {
        if (isReadOnly) return { message: 'Fleetglass runs with --read-only' };
        const spec = pins.specOf(pin);
        return spec
          ? writeToCluster(readers, spec.cluster, served, write)
          : { message: 'it has stopped' };
      },
      publish: (...publication) => this.publications.put(...publication),
      report: (instances, serial) => {
        session.reported = serial;
        this.instances = instances;
        this.publications.sweep(instances);
        this.reports.raise();
      },
    };
  }
}
