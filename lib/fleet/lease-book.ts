/** Keeps one kind cached from one cluster, whether or not anyone looks. */
export interface KindLease {
  cluster: string;
  /** The kind's id. It need not be served yet. */
  kind: string;
  /** The version to read it at, instead of the one that the cluster prefers. */
  version?: string;
}

/** The open leases. Where two name different versions, the later wins. */
export class LeaseBook {
  private readonly byCluster = new Map<string, Set<KindLease>>();

  add(lease: KindLease): void {
    this.byCluster.set(lease.cluster, (this.byCluster.get(lease.cluster) ?? new Set()).add(lease));
  }

  delete(lease: KindLease): void {
    const leases = this.byCluster.get(lease.cluster);
    leases?.delete(lease);
    if (leases?.size === 0) this.byCluster.delete(lease.cluster);
  }

  has(cluster: string, kind: string): boolean {
    for (const lease of this.byCluster.get(cluster) ?? []) if (lease.kind === kind) return true;
    return false;
  }

  /** Each kind that is leased in this cluster, with its version if a lease names one. */
  kindsIn(cluster: string): Map<string, string | undefined> {
    const kinds = new Map<string, string | undefined>();
    for (const { kind, version } of this.byCluster.get(cluster) ?? []) {
      kinds.set(kind, version ?? kinds.get(kind));
    }
    return kinds;
  }
}
