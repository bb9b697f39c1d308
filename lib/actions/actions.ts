import { randomUUID } from 'node:crypto';
import type { Caller } from '@/lib/access/caller';
import { ApiError } from '@/lib/api/errors';
import type {
  ActionPreview,
  ActionTarget,
  PreviewRequest,
  RunLine,
  RunRequest,
  TargetResult,
  ActionType,
} from '@/lib/api/features/actions';
import { isActionFor } from '@/lib/api/values/action-kinds';
import { childController, onAbort } from '@/lib/async/lifetime';
import type { Fleet } from '@/lib/cache/fleet';
import { compareText } from '@/lib/kube/text';
import type { Readers } from '@/lib/query/readers';
import { NO_API_SERVER } from '@/lib/sources/cluster-config';
import type { Windows } from '@/lib/tables/windows';
import { type Job, attempt } from './attempt';
import type { Audit, Settle } from './audit';
import { confirmationFor, demandConfirmation } from './confirmation';
import { warningsOf } from './diff';
import { Owners } from './owners';
import { plannerOf } from './planners';
import { previewCluster } from './preview';
import { mayHaveBeenApplied, Refusal, sentenceOf } from './refusals';
import { Remote } from './remote';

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

/** Writes to many objects: a dry run of all, and then one at a time until one does not succeed. */
export class Actions {
  /** Each run that is under way and who began it, by run id. */
  private readonly running = new Map<string, { owner: string; lifetime: AbortController }>();

  constructor(private readonly options: Options) {}

  async preview(
    request: PreviewRequest,
    caller: Caller,
    signal: AbortSignal,
  ): Promise<ActionPreview> {
    const { fleet, windows } = this.options;
    const { action } = request;
    // An overwrite accepts the values that this dry run finds, whatever an earlier preview found.
    const isAfresh = action.type === 'edit' && action.overwrite;
    const given = request.targets.map((one) => ({
      ...one,
      fingerprints: isAfresh ? undefined : one.fingerprints,
      // Each dry run of a scale is a review of the count that it finds.
      fromReplicas: undefined,
    }));
    const { job, targets } = await this.prepare({ action, targets: given });
    const owners = new Owners(fleet, (rows) => windows.read(rows, caller), job.type);
    const previews = [...new Set(targets.map(({ cluster }) => cluster))].map((name) => {
      const own = targets.filter(({ cluster }) => cluster === name);
      return previewCluster(job, new Remote(caller, fleet.clusters.get(name), signal), owners, own);
    });
    const items = (await Promise.all(previews)).flat();
    const ready = items.filter(({ state }) => state === 'ready').map(({ target }) => target);
    return { items, confirmation: confirmationFor(fleet, job.type, ready) };
  }

  /** Aborting the signal cancels the run. A write that is under way is always completed. */
  async run(
    request: RunRequest,
    caller: Caller,
    signal: AbortSignal,
  ): Promise<AsyncIterator<RunLine>> {
    const { job, targets } = await this.prepare(request);
    demandConfirmation(
      confirmationFor(this.options.fleet, job.type, targets),
      request.confirmation,
    );
    const run = randomUUID();
    const lifetime = childController(signal);
    this.running.set(run, { owner: caller.id, lifetime });
    onAbort(lifetime.signal, () => this.running.delete(run));
    return this.linesOf(run, job, targets, caller, lifetime);
  }

  /** Returns whether the caller had such a run. */
  cancel(run: string, caller: Caller): boolean {
    const found = this.running.get(run);
    if (found?.owner !== caller.id) return false;
    found.lifetime.abort();
    return true;
  }

  private async prepare({ action, targets }: PreviewRequest) {
    const { readers, isReadOnly, fingerprintKey } = this.options;
    if (isReadOnly) {
      throw new ApiError('forbidden', 'Fleetglass runs with --read-only, and refuses every write.');
    }
    const job: Job = { type: action.type, planner: plannerOf(action, fingerprintKey) };
    return { job, targets: await resolveTargets(readers, action.type, targets) };
  }

  private async *linesOf(
    run: string,
    job: Job,
    targets: ActionTarget[],
    caller: Caller,
    lifetime: AbortController,
  ): AsyncGenerator<RunLine> {
    const { fleet, audit, signal } = this.options;
    yield { run };
    let stop = '';
    for (const target of targets) {
      const cluster = fleet.clusters.find(target.cluster);
      if (lifetime.signal.aborted) stop ||= 'The run was cancelled before it.';
      if (!cluster) stop ||= `The run stopped, because ${target.cluster} has left the fleet.`;
      if (stop || !cluster) {
        yield { target, outcome: 'skipped', message: stop };
        continue;
      }
      const result = await apply(
        job,
        new Remote(caller, cluster, signal, lifetime.signal),
        target,
        {
          audit,
          caller,
        },
      );
      if (result.outcome === 'failed' || result.outcome === 'unknown') {
        stop = `The run stopped at ${target.name} in ${target.cluster}.`;
      }
      yield result;
    }
    lifetime.abort();
  }
}

/** Makes one write, and records it in the audit log before it is sent. It never throws. */
export async function apply(
  job: Job,
  remote: Remote,
  target: ActionTarget,
  { audit, caller }: { audit: Audit; caller: Caller },
): Promise<TargetResult> {
  let settle: Settle | undefined;
  let isLost = false;
  try {
    return await attempt(job, remote, target, async ({ write, summary, report }, { live }) => {
      settle ??= audit.begin(caller, { ...target, via: 'api', action: job.type, detail: summary });
      const answer = await remote.write(target, write).catch((error: unknown) => {
        isLost = mayHaveBeenApplied(error);
        throw error;
      });
      const message = report?.(answer.body) ?? summary;
      settle('done', '', message);
      const warnings = warningsOf(answer, live);
      return { target, outcome: 'done', message, ...(warnings.length > 0 && { warnings }) };
    });
  } catch (error) {
    const cause = sentenceOf(error);
    settle?.(isLost ? 'unknown' : 'failed', cause);
    if (isLost) {
      return { target, outcome: 'unknown', message: `${cause} The write may have been made.` };
    }
    const isUnchanged = error instanceof Refusal && error.state === 'unchanged';
    return { target, outcome: isUnchanged ? 'unchanged' : 'failed', message: cause };
  }
}

/**
 * Removes duplicates, resolves each kind to its id and groups the targets by cluster. Throws for an
 * invalid target.
 */
async function resolveTargets(
  readers: Pick<Readers, 'clusters' | 'findKind'>,
  type: ActionType,
  given: ActionTarget[],
): Promise<ActionTarget[]> {
  const targets = new Map<string, ActionTarget>();
  for (const target of given) {
    const { cluster, name } = target;
    const { catalog, capabilities } = readers.clusters.get(cluster);
    if (!capabilities.writes) {
      throw new ApiError('forbidden', `"${cluster}" ${NO_API_SERVER}, so it cannot be changed.`);
    }
    const info = await readers.findKind(target.kind);
    const { namespaced } = catalog?.resources.get(info.id) ?? info;
    const kind = info.id;
    const namespace = namespaced ? target.namespace : '';
    if (!isActionFor(type, info))
      throw new ApiError('bad-request', `"${type}" is not for ${kind}.`);
    if (namespaced && !namespace) {
      throw new ApiError('bad-request', `"${name}" needs a namespace: ${kind} are namespaced.`);
    }
    targets.set(JSON.stringify([cluster, kind, namespace, name]), { ...target, kind, namespace });
  }
  return [...targets.values()].sort((left, right) => compareText(left.cluster, right.cluster));
}
