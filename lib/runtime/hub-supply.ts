import { waitUntil } from '@/lib/async/changes';
import { systemClock } from '@/lib/async/clock';
import type { Fleet } from '@/lib/cache/fleet';
import { HubMembers } from '@/lib/clusters/providers/karmada/provider';
import { withRules, type Supply } from './cluster-supply';
import type { Settings } from './settings/definitions';

/** Without its members the first answers would look complete, so the start waits this long. */
const START_TIMEOUT_MS = 5000;

/** Adds a Karmada hub's members to the clusters of the kubeconfigs. */
export class HubSupply {
  private own: Supply = { clusters: [], demo: false, readOnly: false, warnings: [] };
  private members: HubMembers | undefined;
  private published = '';

  constructor(
    private readonly settings: Settings,
    private readonly onSupply: (supply: Supply) => void,
  ) {}

  readonly setOwn = (supply: Supply): void => {
    this.own = supply;
    this.publish();
  };

  /** The hub must be in the fleet by now. */
  async follow(fleet: Fleet, signal: AbortSignal): Promise<void> {
    const { hub, hubMembers } = this.settings;
    if (hub === undefined || hubMembers === 'off') return;
    const usesProxy = hubMembers === 'proxy';
    const onChange = (): void => this.publish();
    const members = (this.members = new HubMembers({ fleet, hub, usesProxy, onChange, signal }));
    this.publish();
    await waitUntil(() => !members.isSettling, {
      changes: { subscribe: (check, until) => systemClock.every(25, until, check) },
      clock: systemClock,
      signal,
      timeoutMs: START_TIMEOUT_MS,
    });
    signal.throwIfAborted();
  }

  private publish(): void {
    const { own, members, settings } = this;
    const found = members?.configs(own.clusters.find(({ name }) => name === settings.hub)) ?? [];
    const byName = new Map(found.map((config) => [config.name, config]));
    // A context of a member's name is the operator's own way in, and only gains its description.
    const contexts = own.clusters.map((config) => {
      const { labels, topology } = byName.get(config.name) ?? {};
      byName.delete(config.name);
      return topology ? { ...config, topology, labels: { ...labels, ...config.labels } } : config;
    });
    const supply = {
      demo: own.demo,
      readOnly: own.readOnly,
      clusters: [...contexts, ...[...byName.values()].map((config) => withRules(config, settings))],
      warnings: members?.warning ? [...own.warnings, members.warning] : own.warnings,
    };
    // Karmada rewrites each Cluster's status every few seconds.
    const text = JSON.stringify(supply);
    if (text !== this.published) this.onSupply(supply);
    this.published = text;
  }
}
