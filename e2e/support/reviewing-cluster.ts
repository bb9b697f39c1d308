import { ClusterDecisions } from '@/lib/access/permissions/cluster-decisions';
import { BoundRoles } from '@/lib/access/permissions/rbac/bound-roles';
import type { ClusterRbac } from '@/lib/access/permissions/rbac/rbac-cache';
import { Role } from '@/lib/access/permissions/rbac/role';
import { DECISION_MS, Reviewer } from '@/lib/access/permissions/reviewer';
import { UserPermissions } from '@/lib/access/permissions/user-permissions';
import { anyChange, onChange, Revision } from '@/lib/async/changes';
import { ManualClock } from '@/lib/async/manual-clock';
import { reviewAccess } from '@/lib/sources/api-server/access-review';
import { testSignal } from './local-fleet';

/** A role is the kinds that it lets one list. */
export const VIEW = ['pods', 'services', 'configmaps', 'events'];
export const KINDS = [...VIEW, 'secrets'];

interface Request {
  user: string;
  resource: string;
  namespace: string;
}

/** Returns the status of a review, or nothing for no opinion. */
type Authorizer = (request: Request) => object | undefined;

interface Options {
  ahead?: Authorizer;
  after?: Authorizer;
  /** What a rules review says. By default, the truth. */
  hasWebhook?(): boolean | undefined;
  givesReasons?: boolean;
  mayKeep?: boolean;
  isRbacFirst?: boolean;
}

type Bindings = Map<string, Map<string, string[]>>;

/** One cluster, `east`, that answers access reviews on a manual clock, and users' permissions in it. */
export class ReviewingCluster {
  readonly clock = new ManualClock(0);
  readonly signal = testSignal();
  readonly reviews: Request[] = [];
  /** How long after a change the authorizer and the watch see it. */
  readonly lagMs = { authorizer: 0, watch: 0 };
  isFailing = false;
  private readonly bindings: Record<'authorizer' | 'watch', Bindings> = {
    authorizer: new Map(),
    watch: new Map(),
  };
  private readonly changes = new Revision();
  private readonly decisions: ClusterDecisions;
  private rbac = this.snapshot(true);

  constructor(private readonly options: Options = {}) {
    const { clock, signal } = this;
    const { ahead, after, hasWebhook = () => Boolean(ahead ?? after), mayKeep = true } = options;
    const client = { json: async ({ body }: { body: string }) => ({ status: this.answer(body) }) };
    this.decisions = new ClusterDecisions({
      reviewer: new Reviewer({
        review: (user, attempt) => reviewAccess(client as never, user, attempt, signal),
        perSecond: 1e6,
        decisionMs: DECISION_MS,
        clock,
        signal,
      }),
      mayKeep,
      isRbacFirst: options.isRbacFirst ?? false,
      rbac: () => this.rbac,
      hasWebhook: async () => hasWebhook(),
      onChange: () => this.changes.raise(),
      clock,
      signal,
    });
  }

  /** Replaces the user's role in these namespaces. '' is the whole cluster. */
  bind(user: string, namespaces: string[], role: string[]): void {
    for (const side of ['authorizer', 'watch'] as const) {
      const apply = (): void => {
        const own = new Map(this.bindings[side].get(user));
        for (const namespace of namespaces) own.set(namespace, role);
        this.bindings[side].set(user, own);
        if (side === 'watch' && this.rbac.isWatched) this.setWatched(true);
      };
      if (this.lagMs[side] > 0) this.clock.after(this.lagMs[side], this.signal, apply);
      else apply();
    }
  }

  /** While nothing is watched, the cache stays as it was. */
  setWatched(isWatched: boolean): void {
    this.rbac = isWatched ? this.snapshot(true) : { ...this.rbac, isWatched };
    this.changes.raise();
  }

  permissionsOf(name: string): UserPermissions {
    const { clock, signal, changes } = this;
    const resources = new Map(KINDS.map((kind) => [kind, { namespaced: true }]));
    const east = {
      name: 'east',
      config: {},
      capabilities: { accessReviews: true },
      status: { state: 'live' },
      connection: { catalog: { resources } },
    };
    const clusters = { names: () => ['east'], find: () => east, size: 1 };
    const fleet = { clock, clusters, changes: anyChange(), noticeSleep() {} } as never;
    const context = { fleet, signal, changes, decisionsIn: () => this.decisions };
    return new UserPermissions({ name, groups: [] }, context, false);
  }

  /** Opens a page that reads these kinds again after each change. It shows `kind@namespace`. */
  open(user: string, kinds = KINDS): { shown: string[]; everShown: Set<string> } {
    const permissions = this.permissionsOf(user);
    const page = { shown: [] as string[], everShown: new Set<string>() };
    const read = (): void => {
      page.shown = kinds.flatMap((kind) => {
        const grant = permissions.of(kind).namespacesIn('east') ?? [];
        return (grant === 'all' ? [''] : [...grant]).map((namespace) => `${kind}@${namespace}`);
      });
      for (const one of page.shown) page.everShown.add(one);
    };
    onChange(permissions.changes, { gapMs: 100, clock: this.clock, signal: this.signal }, read);
    read();
    return page;
  }

  /** Lets time pass, and returns how many reviews were sent meanwhile. */
  async pass(milliseconds: number): Promise<number> {
    const before = this.reviews.length;
    await this.clock.advance(milliseconds);
    return this.reviews.length - before;
  }

  private snapshot(isWatched: boolean): ClusterRbac {
    const all = new Map(this.bindings.watch);
    const roleOf = (kinds: string[]) => Role.of(JSON.stringify([[['list'], [''], kinds, []]]));
    return {
      bindings: 'known',
      isWatched,
      rolesOf: ({ user }) =>
        new BoundRoles(
          [...(all.get(user) ?? [])].map(([namespace, kinds]) => ({
            namespace,
            role: roleOf(kinds),
          })),
        ),
    };
  }

  private answer(body: string): object {
    const { user, resourceAttributes } = JSON.parse(body).spec;
    const { resource, namespace = '' } = resourceAttributes;
    const request = { user, resource, namespace };
    this.reviews.push(request);
    if (this.isFailing) throw new Error('connection reset');
    const { ahead, after, givesReasons = true } = this.options;
    const own = this.bindings.authorizer.get(user);
    const isBound = [namespace, ''].some((one) => own?.get(one)?.includes(resource));
    const reason = givesReasons ? 'RBAC: allowed by RoleBinding "view"' : undefined;
    const byRbac = isBound ? { allowed: true, reason } : undefined;
    return ahead?.(request) ?? byRbac ?? after?.(request) ?? { allowed: false };
  }
}
