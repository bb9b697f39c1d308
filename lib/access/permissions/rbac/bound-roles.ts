import type { Action, Role } from './role';

export interface Binding {
  /** Empty for a ClusterRoleBinding. */
  namespace: string;
  /** Undefined if it names a role that does not exist, or that Fleetglass cannot read. */
  role: Role | undefined;
}

/** The roles that one cluster's bindings give to one user. It never changes. */
export class BoundRoles {
  constructor(private readonly bindings: Binding[]) {}

  /** The namespaces in which a RoleBinding names the user. */
  get namespaces(): string[] {
    return [...new Set(this.bindings.map(({ namespace }) => namespace))].filter(Boolean).sort();
  }

  /** Equal keys mean the same roles in the same namespaces. */
  get key(): string {
    const pairs = this.bindings.map(({ namespace, role }) => `${namespace}:${role?.id}`);
    return pairs.sort().join();
  }

  /** Whether RBAC allows it in a namespace, or with '', in the whole cluster. */
  allow(action: Action, namespace: string): boolean {
    return this.in(namespace).some((role) => role.allows(action));
  }

  /** RBAC gives the same answers wherever this is the same, for any user. */
  keyIn(namespace: string): string {
    return [...new Set(this.in(namespace).map(({ id }) => id))].sort().join();
  }

  private in(namespace: string): Role[] {
    const roles = [];
    for (const { namespace: bound, role } of this.bindings) {
      if (role && (bound === namespace || bound === '')) roles.push(role);
    }
    return roles;
  }
}
