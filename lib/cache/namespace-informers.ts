import { isCurrent, SKIPPED } from '@/lib/api/coverage';
import type { Connection } from '@/lib/clusters/backend';
import { retrySpacing } from '@/lib/clusters/namespace-permissions';
import { listSome, newStatus, type Status } from '@/lib/clusters/status';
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

  private get names(): string[] {
    return [...this.byName.keys()];
  }

  get all(): Informer[] {
    return [...this.byName.values()];
  }

  get isSettling(): boolean {
    return this.all.some((informer) => informer.isSettling);
  }

  /** The status of an informer that is failing, if any is. */
  private get trouble(): Status | undefined {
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
    const verdicts = names.map((name) => (permissions ? permissions.mayList(kind, name) : false));
    // An informer that runs already carries on while its namespace is being reviewed again.
    this.keep(names.filter((name, index) => verdicts[index] ?? this.byName.has(name)));
    return isPending || verdicts.includes(undefined);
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

  /** What becomes of the status of the whole for a request about these namespaces alone. */
  within(namespaces: string[], whole: Status, areSelected: boolean): Status {
    const informers = namespaces.map((name) => this.byName.get(name));
    if (informers.length === 0) return whole;
    const isSettled = areSelected && ['partial', 'forbidden'].includes(whole.state);
    if (isSettled && !informers.some(Boolean)) {
      const message = `no registry selects this kind in ${listSome(namespaces)}`;
      return { ...whole, state: 'uncached', message, unselected: true };
    }
    if (isSettled && informers.every((one) => one?.status.state === 'forbidden'))
      return informers[0]!.status;
    const isCovered = informers.every(
      (one) => one?.status.state === 'live' && one.skipped.size === 0,
    );
    return isCovered ? informers[0]!.status : whole;
  }

  /** Its status as all that the user may read. `refusal` is that of the cluster-wide list. */
  asReadable(isSearching: boolean, last: Status, refusal: Status): [Status, isSettling: boolean] {
    const isSettling = isSearching || this.isSettling;
    if (this.trouble) return [this.trouble, isSettling];
    if (isSettling && !isCurrent(last.state) && last.state !== 'forbidden') {
      return [newStatus('syncing', 'finding the namespaces that it may be read in'), true];
    }
    const readable = this.namesIn('live');
    if (readable.length === 0) return [refusal, false];
    return [withSkips(newStatus('partial', `only in ${listSome(readable, 5)}`), this.all), false];
  }

  /** Its status as all that the registries select. */
  asSelected(): Status {
    if (this.trouble) return this.trouble;
    const [listing] = this.namesIn('syncing');
    if (listing) return this.byName.get(listing)!.status;
    const refused = this.namesIn('forbidden');
    if (refused.length === this.byName.size) return this.all[0]!.status;
    const message = `the registries select only ${listSome(this.names.sort(), 5)}`;
    const status: Status =
      refused.length > 0
        ? newStatus('partial', `${message}; forbidden in ${listSome(refused, 5)}`)
        : { ...newStatus('partial', message), unselected: true };
    return withSkips(status, this.all);
  }

  private namesIn(state: Status['state']): string[] {
    return this.names.filter((name) => this.byName.get(name)!.status.state === state).sort();
  }
}

/** An answer that lacks an object is not complete, however current the rest is. */
export function withSkips(status: Status, informers: Informer[]): Status {
  const reasons = informers.flatMap((informer) => [...informer.skipped.values()]);
  if (reasons.length === 0 || !isCurrent(status.state)) return status;
  const parts = [status.message, SKIPPED + listSome(reasons)];
  return newStatus('partial', parts.filter(Boolean).join('; '));
}
