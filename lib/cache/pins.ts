/** Keeps one kind cached from one cluster, even without a request for it. */
export interface KindPin {
  cluster: string;
  /** The kind's id. It need not be served yet. */
  kind: string;
  /** The version to read it at, instead of the one that the cluster prefers. */
  version?: string;
}

/** The open pins. Where two name different versions, the later wins. */
export class Pins {
  private readonly byCluster = new Map<string, Set<KindPin>>();

  add(pin: KindPin): void {
    this.byCluster.set(pin.cluster, (this.byCluster.get(pin.cluster) ?? new Set()).add(pin));
  }

  delete(pin: KindPin): void {
    const pins = this.byCluster.get(pin.cluster);
    pins?.delete(pin);
    if (pins?.size === 0) this.byCluster.delete(pin.cluster);
  }

  has(cluster: string, kind: string): boolean {
    for (const pin of this.byCluster.get(cluster) ?? []) if (pin.kind === kind) return true;
    return false;
  }

  /** Each kind that is pinned in this cluster, with its version if a pin names one. */
  kindsIn(cluster: string): Map<string, string | undefined> {
    const kinds = new Map<string, string | undefined>();
    for (const { kind, version } of this.byCluster.get(cluster) ?? []) {
      kinds.set(kind, version ?? kinds.get(kind));
    }
    return kinds;
  }
}
