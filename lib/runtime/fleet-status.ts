import type { FleetStatus } from '@/lib/api/fleet';
import { reportClusters } from '@/lib/cache/cluster-report';
import type { Fleet } from '@/lib/cache/fleet';
import type { ShardResults } from '@/lib/scatter/shard-results';
import { mergeStatus, type PeerStatus } from '@/lib/shards/gossip';
import type { Supply } from './cluster-supply';

export type SharedStatus = Omit<FleetStatus, 'viewer'>;

/** The state of all clusters, worked out once for each change however many are looking. */
export class FleetStatusBoard {
  private supply: Omit<Supply, 'clusters'> = { demo: false, readOnly: false, warnings: [] };
  private readonly warnings = new Map<string, string>();
  private known: { revision: number; status: SharedStatus } | undefined;

  private heard: ShardResults<PeerStatus> | undefined;
  private merged: { own: SharedStatus; status: SharedStatus } | undefined;

  constructor(private readonly fleet: Fleet) {}

  get current(): SharedStatus {
    const { own, heard } = this;
    if (!heard) return own;
    if (this.merged?.own !== own)
      this.merged = { own, status: { ...own, ...mergeStatus(own, heard) } };
    return this.merged.status;
  }

  /** As far as this replica's share goes. */
  get own(): SharedStatus {
    const revision = this.fleet.changes.value;
    if (this.known?.revision !== revision) {
      const { demo, readOnly } = this.supply;
      const warnings = [...this.supply.warnings, ...this.warnings.values()].filter(Boolean);
      const kindsRevision = this.fleet.directory.revision;
      const status = { items: reportClusters(this.fleet), demo, readOnly, warnings, kindsRevision };
      this.known = { revision, status };
    }
    return this.known.status;
  }

  hear(heard: ShardResults<PeerStatus>): void {
    this.heard = heard;
    this.merged = undefined;
  }

  /** A warning from another part of the process. An empty message takes it back. */
  setWarning(source: string, message: string): void {
    if (message === (this.warnings.get(source) ?? '')) return;
    this.warnings.set(source, message);
    this.known = undefined;
  }

  setSupply(supply: Supply): void {
    this.supply = supply;
    this.fleet.setClusters(supply.clusters);
  }
}
