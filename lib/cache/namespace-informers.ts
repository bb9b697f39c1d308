import { isCurrent } from '@/lib/api/coverage';
import type { Connection } from '@/lib/clusters/backend';
import { retrySpacing } from '@/lib/clusters/namespace-permissions';
import { listSome, type Status, type StatusUpdate } from '@/lib/clusters/status';
import type { Timings } from '@/lib/clusters/timings';
import type { GroupResource } from '@/lib/kube/reference';
import type { Informer, InformerPlan } from './informer';

/** The informers of one kind in one cluster that each read one namespace. */
export class NamespaceInformers {
  private readonly byName = new Map<string, Informer>();

  constructor(
    private readonly newInformer: (namespace: string) => Informer,
    private readonly timings: Timings,
  ) {}

  get names(): string[] {
    return [...this.byName.keys()];
  }

  get all(): Informer[] {
    return [...this.byName.values()];
  }

  get isSettling(): boolean {
    return this.all.some((informer) => informer.isSettling);
  }

  /** The status of an informer that is failing, if any is. */
  private get failing(): Status | undefined {
    return this.all.find(({ status }) => ['stale', 'unreachable'].includes(status.state))?.status;
  }

  get(name: string): Informer | undefined {
    return this.byName.get(name);
  }

  /** Makes these its namespaces. The rows of others go; an informer that stays is not disturbed. */
  keep(names: readonly string[]): void {
    const wanted = new Set(names);
    for (const [name, informer] of this.byName) {
      if (wanted.has(name)) continue;
      informer.discard();
      this.byName.delete(name);
    }
    for (const name of names)
      if (!this.byName.has(name)) this.byName.set(name, this.newInformer(name));
  }

  /** Keeps those that the user may list the kind in, and returns whether more may turn up. */
  keepReadable(
    kind: GroupResource,
    { names, isPending }: { names: string[]; isPending: boolean },
    { permissions }: Connection,
  ): boolean {
    const answers = names.map((name) => (permissions ? permissions.mayList(kind, name) : false));
    // An informer that runs already carries on while its namespace is being reviewed again.
    this.keep(names.filter((name, index) => answers[index] ?? this.byName.has(name)));
    return isPending || answers.includes(undefined);
  }

  ensure(connection: Connection, plan: InformerPlan): void {
    const retryMs = this.timings.refusalRetryMs * retrySpacing(this.byName.size);
    for (const informer of this.byName.values()) informer.ensure(connection, plan, retryMs);
  }

  /** Ends every informer but leaves the rows, which a cluster-wide list has taken over. */
  retire(): void {
    for (const informer of this.byName.values()) informer.stop();
    this.byName.clear();
  }

  /** The status for a request about these namespaces alone. `overall` is that of the informer set. */
  within(namespaces: string[], overall: Status, areSelected: boolean): Status {
    const informers = namespaces.map((name) => this.byName.get(name));
    if (informers.length === 0) return overall;
    const isSettled = areSelected && ['partial', 'forbidden'].includes(overall.state);
    if (isSettled && !informers.some(Boolean)) {
      const message = `no registry selects this kind in ${listSome(namespaces)}`;
      return { ...overall, state: 'uncached', reason: 'NotSelected', message, unselected: true };
    }
    if (isSettled && informers.every((one) => one?.status.state === 'forbidden'))
      return informers[0]!.status;
    const isCovered = informers.every(
      (one) => one?.status.state === 'live' && one.skipped.size === 0,
    );
    return isCovered ? informers[0]!.status : overall;
  }

  /** The informer set's status when these are the readable namespaces. `refusal` is the cluster-wide list's. */
  asReadable(
    isSearching: boolean,
    last: Status,
    refusal: Status,
  ): [StatusUpdate, isSettling: boolean] {
    const isSettling = isSearching || this.isSettling;
    if (this.failing) return [this.failing, isSettling];
    if (isSettling && !isCurrent(last.state) && last.state !== 'forbidden') {
      const message = 'finding the namespaces that it may be read in';
      return [{ state: 'syncing', reason: 'FindingNamespaces', message }, true];
    }
    const readable = this.namesIn('live');
    if (readable.length === 0) return [refusal, false];
    const message = `only in ${listSome(readable, 5)}`;
    return [
      withSkips({ state: 'partial', reason: 'NamespacesForbidden', message }, this.all),
      false,
    ];
  }

  /** The informer set's status when these are the namespaces that the registries select. */
  asSelected(): StatusUpdate {
    if (this.failing) return this.failing;
    const [listing] = this.namesIn('syncing');
    if (listing) return this.byName.get(listing)!.status;
    const refused = this.namesIn('forbidden');
    if (refused.length === this.byName.size) return this.all[0]!.status;
    const message = `the registries select only ${listSome(this.names.sort(), 5)}`;
    const status: StatusUpdate =
      refused.length > 0
        ? {
            state: 'partial',
            reason: 'NamespacesForbidden',
            message: `${message}; forbidden in ${listSome(refused, 5)}`,
          }
        : { state: 'partial', reason: 'NotSelected', message, unselected: true };
    return withSkips(status, this.all);
  }

  private namesIn(state: Status['state']): string[] {
    return this.names.filter((name) => this.byName.get(name)!.status.state === state).sort();
  }
}

/** An answer that lacks an object is not complete, however current the rest is. */
export function withSkips(status: StatusUpdate, informers: Informer[]): StatusUpdate {
  const causes = informers.flatMap((informer) => [...informer.skipped.values()]);
  if (causes.length === 0 || !isCurrent(status.state)) return status;
  const parts = [status.message, `skipped: ${listSome(causes)}`];
  return { state: 'partial', reason: 'ObjectsSkipped', message: parts.filter(Boolean).join('; ') };
}
