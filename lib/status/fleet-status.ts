import type { FleetStatus } from '@/lib/api/features/fleet';
import { Revision, anyChange, type ChangeSignal } from '@/lib/async/changes';
import { reportClusters } from '@/lib/cache/cluster-report';
import type { Fleet } from '@/lib/cache/fleet';
import type { ShardResults } from '@/lib/scatter/shard-results';
import { mergeStatus, type PeerStatus } from '@/lib/shards/gossip';

export type SharedStatus = Omit<FleetStatus, 'viewer'>;

/** How the server was started, and what is wrong with its list of clusters. */
type Setup = Pick<FleetStatus, 'demo' | 'readOnly' | 'warnings'>;

/** The state of all clusters, worked out once for each change however many are looking. */
export class FleetStatusTracker {
  readonly changes: ChangeSignal;
  private readonly ownChanges = new Revision();
  private setup: Setup = { demo: false, readOnly: false, warnings: [] };
  private readonly warnings = new Map<string, string>();
  private known: { revision: number; status: SharedStatus } | undefined;
  private peers: ShardResults<PeerStatus> | undefined;
  private merged: { own: SharedStatus; status: SharedStatus } | undefined;

  constructor(private readonly fleet: Fleet) {
    this.changes = anyChange(fleet.changes, this.ownChanges);
  }

  get current(): SharedStatus {
    const { own, peers } = this;
    if (!peers) return own;
    if (this.merged?.own !== own)
      this.merged = { own, status: { ...own, ...mergeStatus(own, peers) } };
    return this.merged.status;
  }

  /** As far as this replica's share goes. */
  get own(): SharedStatus {
    const revision = this.fleet.changes.value + this.ownChanges.value;
    if (this.known?.revision !== revision) {
      const { demo, readOnly } = this.setup;
      const warnings = [...this.setup.warnings, ...this.warnings.values()].filter(Boolean);
      const kindsRevision = this.fleet.directory.revision;
      const status = { items: reportClusters(this.fleet), demo, readOnly, warnings, kindsRevision };
      this.known = { revision, status };
    }
    return this.known.status;
  }

  setPeers(peers: ShardResults<PeerStatus>): void {
    this.peers = peers;
    this.merged = undefined;
  }

  /** A warning from another part of the process. An empty message takes it back. */
  setWarning(source: string, message: string): void {
    if (message === (this.warnings.get(source) ?? '')) return;
    this.warnings.set(source, message);
    this.ownChanges.raise();
  }

  setSetup(setup: Setup): void {
    this.setup = setup;
    this.ownChanges.raise();
  }
}
