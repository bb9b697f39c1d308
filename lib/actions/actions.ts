import { randomUUID } from 'node:crypto';
import type { Caller } from '@/lib/access/caller';
import { ApiError } from '@/lib/api/errors';
import type {
  Action,
  ActionPreview,
  ActionTarget,
  PreviewRequest,
  RunLine,
  RunRequest,
} from '@/lib/api/features/actions';
import type { RowsRequest } from '@/lib/api/requests';
import type { RowWindow } from '@/lib/api/window';
import { childController, onAbort } from '@/lib/async/lifetime';
import type { Fleet } from '@/lib/cache/fleet';
import { groupByKey } from '@/lib/kube/group-by';
import type { Readers } from '@/lib/query/readers';
import type { Windows } from '@/lib/tables/windows';
import { Apply } from './apply/apply';
import type { Audit } from './audit';
import { Cancellation } from './cancellation';
import { confirmationFor, demandConfirmation } from './confirmation';
import { Diffs } from './diff';
import { drain } from './drain/drain';
import { Owners } from './owners';
import { planned } from './planned';
import { plannerOf } from './planners';
import type { Procedure } from './procedure';
import { Remote } from './remote';
import { Run } from './run/run';
import { healthProbe } from './run/wave-health';
import { awaitHealthy, wavesOf } from './run/waves';
import { resolveTargets, writableCluster } from './targets';

/** How long an apply waits for a cluster's first discovery. */
const CONNECT_TIMEOUT_MS = 3000;

interface Options {
  fleet: Fleet;
  readers: Readers;
  windows: Pick<Windows, 'read'>;
  audit: Audit;
  isReadOnly: boolean;
  /** A secret that all replicas share, so that one can run what another previewed. */
  fingerprintKey: string;
  signal: AbortSignal;
}

interface Prepared {
  procedure: Procedure;
  /** Checks targets as a request gives them, and returns them grouped by cluster. */
  resolve(given: ActionTarget[]): Promise<ActionTarget[]>;
}

/** Writes to many objects: a dry run of all, and then cluster by cluster until one does not succeed. */
export class Actions {
  /** Each run that is under way and who began it, by run id. */
  private readonly running = new Map<string, { owner: string; lifetime: AbortController }>();

  constructor(private readonly options: Options) {}

  async preview(
    { action, targets }: PreviewRequest,
    caller: Caller,
    signal: AbortSignal,
  ): Promise<ActionPreview> {
    const { fleet } = this.options;
    const { procedure, resolve } = this.prepare(action, caller, signal);
    const resolved = await resolve(targets.map((target) => forReview(action, target)));
    const owners = new Owners(fleet, this.windowReader(caller), action.type);
    const diffs = new Diffs();
    const previews = [...groupByKey(resolved, ({ cluster }) => cluster)].map(([cluster, own]) => {
      const remote = new Remote(caller, fleet.clusters.get(cluster), signal);
      return procedure.preview(own, { remote, owners, diffs });
    });
    const items = (await Promise.all(previews)).flat();
    const ready = items.filter(({ state }) => state === 'ready').map(({ target }) => target);
    return { items, diffs: diffs.texts, confirmation: confirmationFor(fleet, action.type, ready) };
  }

  /** Aborting the signal cancels the run. A write that is under way is always completed. */
  async run(
    request: RunRequest,
    caller: Caller,
    signal: AbortSignal,
  ): Promise<AsyncIterator<RunLine>> {
    const { fleet, audit } = this.options;
    const { clock } = fleet;
    const { action, waves } = request;
    const { procedure, resolve } = this.prepare(action, caller, signal);
    // Before the first wait, so that a sign-out during it is not missed.
    const { id, lifetime } = this.register(caller, signal);
    const cancelled = lifetime.signal;
    const targets = await resolve(request.targets);
    const alsoAwait = waves?.alsoAwait?.length ? await resolve(waves.alsoAwait) : [];
    const ordered = waves
      ? wavesOf(targets, { ...waves, alsoAwait })
      : [{ index: 0, targets, awaited: [] }];
    demandConfirmation(confirmationFor(fleet, action.type, targets), request.confirmation);

    const sources = {
      remoteOf: (name: string) => new Remote(caller, fleet.clusters.get(name), cancelled),
      readWindow: this.windowReader(caller),
    };
    return new Run({
      id,
      procedure,
      waves: ordered,
      awaitHealth:
        waves &&
        (({ awaited }, report) => {
          const look = healthProbe(action.type, awaited, sources);
          return awaitHealthy(waves, { look, report, clock, signal: cancelled });
        }),
      hasHeartbeat: waves !== undefined || action.type === 'drain',
      writingTo: (name) => {
        const cluster = fleet.clusters.find(name);
        if (!cluster) return undefined;
        const remote = new Remote(caller, cluster, this.options.signal, cancelled);
        return {
          remote,
          clock,
          cancelled,
          record: (entry) => audit.beginInBatch(caller, { ...entry, via: 'api' }),
        };
      },
      clock,
      lifetime,
    }).start();
  }

  /** Returns whether the caller had such a run. */
  cancel(run: string, caller: Caller): boolean {
    const found = this.running.get(run);
    if (found?.owner !== caller.id) return false;
    found.lifetime.abort();
    return true;
  }

  /** Cancels all of the caller's runs. */
  signOut(caller: Caller): void {
    for (const { owner, lifetime } of this.running.values()) {
      if (owner === caller.id) lifetime.abort(new Cancellation('You have signed out.'));
    }
  }

  private register(caller: Caller, signal: AbortSignal): { id: string; lifetime: AbortController } {
    const id = randomUUID();
    const lifetime = childController(signal);
    this.running.set(id, { owner: caller.id, lifetime });
    onAbort(lifetime.signal, () => this.running.delete(id));
    // A browser's sign-in is renewed every few minutes, and so its end says nothing.
    if (caller.credential) {
      const cause = new Cancellation('Your credential has expired or was revoked.');
      caller.onEnd?.(() => lifetime.abort(cause), lifetime.signal);
    }
    return { id, lifetime };
  }

  private prepare(action: Action, caller: Caller, signal: AbortSignal): Prepared {
    const { readers, isReadOnly, fingerprintKey } = this.options;
    if (isReadOnly) {
      throw new ApiError('forbidden', 'Fleetglass runs with --read-only, and refuses every write.');
    }
    if (action.type === 'apply') {
      const remotes = action.clusters.map((name): [string, Remote] => [
        name,
        new Remote(caller, writableCluster(readers.clusters, name), signal),
      ]);
      const apply = new Apply(action, new Map(remotes), fingerprintKey);
      const isConnected = (name: string): boolean =>
        readers.clusters.find(name)?.status.state !== 'syncing';
      return {
        procedure: apply,
        async resolve(given) {
          await readers.waitUntil(() => action.clusters.every(isConnected), CONNECT_TIMEOUT_MS);
          return apply.resolve(given);
        },
      };
    }
    return {
      procedure:
        action.type === 'drain'
          ? drain(action)
          : planned({ type: action.type, planner: plannerOf(action, fingerprintKey) }),
      resolve: (given) => resolveTargets(readers, action.type, given),
    };
  }

  private windowReader(caller: Caller): (request: RowsRequest) => Promise<RowWindow> {
    return (request) => this.options.windows.read(request, caller);
  }
}

/** Drops what an earlier preview pinned, where each dry run is a review of the values that it finds. */
function forReview(action: Action, target: ActionTarget): ActionTarget {
  const isAfresh = (action.type === 'edit' && action.overwrite) || action.type === 'set-value';
  return {
    ...target,
    fingerprints: isAfresh ? undefined : target.fingerprints,
    fromReplicas: undefined,
  };
}
