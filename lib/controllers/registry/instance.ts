import { isDeepStrictEqual } from 'node:util';
import type { ControllerInfo, InstanceName } from '@/lib/api/features/controllers';
import { childController } from '@/lib/async/lifetime';
import type { ControllerDefinition, OwnedKind } from '@/lib/controllers/definition';
import type { InstanceReport } from '@/lib/controllers/protocol';
import { LAST_APPLIED, type KubeObject, listAt, textAt } from '@/lib/kube/object';
import type { ServedResource } from '@/lib/kube/reference';
import { crdVersions } from '@/lib/kube/versions';
import { describeError, Run, type Plan, type RunContext } from './run';

type Condition = Pick<ControllerInfo, 'state' | 'message'>;

/** One controller for one CRD of one cluster. It has at most one run, which it replaces as needed. */
export class Instance {
  /** The versions of the CRDs that it was last adjusted to. */
  adjustedTo: string | undefined;
  /** The name of the CRD of the kind that it owns. */
  ownedCrd: string | undefined;
  private current: { run: Run; lifetime: AbortController } | undefined;
  /** Why it has no run. */
  private obstacle: Condition = { state: 'starting', message: 'reading the CRD' };
  private warnings: string[] = [];
  private shown: { state: string; run: string; since: number };

  constructor(
    readonly name: InstanceName,
    readonly definition: ControllerDefinition,
    private readonly shared: RunContext,
    private readonly signal: AbortSignal,
  ) {
    this.shown = { state: 'starting', run: '', since: shared.clock.now() };
  }

  /** Starts, keeps, replaces or stops its run, as the CRDs now ask. */
  adjust(crd: KubeObject, owns: OwnedKind | undefined, ownedCrd: KubeObject | undefined): void {
    const served = servedKindOf(crd);
    if (!served) return this.halt({ state: 'failing', message: 'the CRD serves no version' });
    const waitingFor = whyNotEstablished(crd);
    if (waitingFor) return this.halt({ state: 'starting', message: waitingFor });

    const isOwnable = owns && ownedCrd && !whyNotEstablished(ownedCrd);
    const ownedKind = isOwnable ? servedKindOf(ownedCrd, owns.versions) : undefined;
    const owned = owns && ownedKind && { served: ownedKind, ownerLabel: owns.ownerLabel };
    const plan: Plan = { crdUid: crd.metadata.uid, served, owned };
    // This annotation repeats the whole CRD, and there may be a thousand instances.
    const { [LAST_APPLIED]: applied, ...annotations } = crd.metadata.annotations ?? {};
    const facts = { annotations, servedVersions: crdVersions(crd, 'served') };
    this.warnings = [
      this.definition.check?.(annotations) ?? '',
      owns && !owned ? `nothing is written, since the cluster does not serve ${owns.crd}` : '',
    ];
    if (isDeepStrictEqual(plan, this.current?.run.plan)) return this.current?.run.crdChanged(facts);

    this.stop();
    const lifetime = childController(this.signal);
    const run = new Run(this.name, this.definition, plan, facts, this.shared, lifetime.signal);
    this.current = { run, lifetime };
  }

  halt(obstacle: Condition): void {
    this.stop();
    this.obstacle = obstacle;
  }

  stop(): void {
    this.current?.lifetime.abort();
    this.current = undefined;
  }

  report(): InstanceReport {
    const run = this.current?.run;
    const { state, message } = run ? conditionOf(run) : this.obstacle;
    if (state !== this.shown.state || (run?.id ?? '') !== this.shown.run) {
      this.shown = { state, run: run?.id ?? '', since: this.shared.clock.now() };
    }
    return {
      ...this.name,
      state,
      since: new Date(this.shown.since).toISOString(),
      version: run?.plan.served.version ?? '',
      message: [message, ...(run ? this.warnings : [])].filter(Boolean).join('; '),
      queueDepth: run?.queue.depth ?? 0,
      failingKeys: run?.queue.failingKeys ?? 0,
      ...(run?.counts ?? { reconciles: 0, errors: 0, lastError: null }),
      run: run?.id ?? '',
      source: run?.pin.status,
      isSettled: run ? run.isSettled : state === 'failing',
    };
  }
}

function conditionOf({ pin, queue, hasStarted }: Run): Condition {
  const { state = 'syncing', message = 'waiting for the cache' } = pin.status ?? {};
  if (state === 'forbidden' || state === 'uncached' || state === 'unreachable') {
    return { state: 'failing', message: `its objects cannot be listed: ${message}` };
  }
  // Discovery trails a new CRD, so its kind is absent at first.
  if (!hasStarted)
    return { state: 'starting', message: state === 'absent' ? 'waiting for discovery' : message };
  const failure = queue.someFailure;
  if (failure) {
    const { namespace, name } = failure.key;
    return {
      state: 'failing',
      message: `${namespace && `${namespace}/`}${name}: ${describeError(failure.error)}`,
    };
  }
  return {
    state: 'running',
    message: state === 'live' ? '' : `its objects are ${state}: ${message}`,
  };
}

/** Why its objects cannot be asked for yet, or undefined once they can. */
function whyNotEstablished(crd: KubeObject): string | undefined {
  const condition = (type: string): unknown =>
    listAt(crd, 'status', 'conditions').find((one) => textAt(one, 'type') === type);
  if (textAt(condition('Established'), 'status') === 'True') return undefined;
  const names = condition('NamesAccepted');
  const cause = textAt(names, 'status') === 'False' ? `: ${textAt(names, 'message')}` : '';
  return `waiting for the CRD to be established${cause}`;
}

/**
 * The kind at the first of the preferred versions that is served, else at the highest. The storage
 * version is preferred by default, since it needs no conversion. Undefined if none is served.
 */
function servedKindOf(crd: KubeObject, preferred?: string[]): ServedResource | undefined {
  const names = crdVersions(crd, 'served');
  const storage = crdVersions(crd, 'storage');
  const version = (preferred ?? storage).find((name) => names.includes(name)) ?? names[0];
  if (version === undefined) return undefined;
  return {
    version,
    group: textAt(crd, 'spec', 'group'),
    resource: textAt(crd, 'spec', 'names', 'plural'),
    kind: textAt(crd, 'spec', 'names', 'kind'),
    namespaced: textAt(crd, 'spec', 'scope') === 'Namespaced',
  };
}
