import type { Action } from './rbac/role';

/** Gives each action that is asked about in one cluster its bit. */
export class ActionBits {
  private readonly byKind = new Map<string, { action: Action; bit: bigint }[]>();
  private next = 1n;

  bitOf({ verb, kind, subresource }: Action): bigint {
    const ofKind = this.byKind.get(kind) ?? [];
    for (const { action, bit } of ofKind) {
      if (action.verb === verb && action.subresource === subresource) return bit;
    }
    const bit = this.next;
    this.next <<= 1n;
    this.byKind.set(kind, [...ofKind, { action: { verb, kind, subresource }, bit }]);
    return bit;
  }

  actionsIn(bits: bigint): Action[] {
    const all = [...this.byKind.values()].flat();
    return all.filter(({ bit }) => bits & bit).map(({ action }) => action);
  }
}

/** A request can name any namespace, so there must be a limit. */
const MOST_NAMESPACES = 5000;

/**
 * The actions that one user is allowed, or those that they are denied, in each namespace of one
 * cluster and with '' in all of it. A large team has millions of decisions, so each is one bit.
 */
export class KeptDecisions {
  private readonly byNamespace = new Map<string, bigint>();

  constructor(private readonly bits: ActionBits) {}

  get isEmpty(): boolean {
    return this.byNamespace.size === 0;
  }

  has(action: Action, namespace: string): boolean {
    return ((this.byNamespace.get(namespace) ?? 0n) & this.bits.bitOf(action)) !== 0n;
  }

  hasAnyIn(namespace: string): boolean {
    return this.byNamespace.has(namespace);
  }

  add(action: Action, namespace: string): void {
    const known = this.byNamespace.get(namespace);
    if (known === undefined && this.byNamespace.size >= MOST_NAMESPACES) return;
    this.byNamespace.set(namespace, (known ?? 0n) | this.bits.bitOf(action));
  }

  delete(action: Action, namespace: string): void {
    const left = (this.byNamespace.get(namespace) ?? 0n) & ~this.bits.bitOf(action);
    if (left) this.byNamespace.set(namespace, left);
    else this.byNamespace.delete(namespace);
  }

  /**
   * All of them, going through namespaces and actions at once. So the first few already have every
   * namespace and every action among them.
   */
  *diagonally(): Generator<[action: Action, namespace: string]> {
    const namespaces = [...this.byNamespace.keys()];
    const actions = this.bits.actionsIn([...this.byNamespace.values()].reduce((a, b) => a | b, 0n));
    const longer = Math.max(namespaces.length, actions.length);
    const shorter = Math.min(namespaces.length, actions.length);
    for (let shift = 0; shift < shorter; shift++) {
      for (let step = 0; step < longer; step++) {
        const shifted = (step + shift) % shorter;
        const isWide = actions.length === longer;
        const action = actions[isWide ? step : shifted]!;
        const namespace = namespaces[isWide ? shifted : step]!;
        if (this.has(action, namespace)) yield [action, namespace];
      }
    }
  }
}
