import { CUSTOMIZATIONS, objectOf } from '@/lib/api/features/rule';
import { didYouMean } from '@/lib/api/suggest';
import { REGISTRIES } from '@/lib/api/values/registries';
import type { Fleet } from '@/lib/cache/fleet';
import { hasSameContent, type ConfigStore } from '@/lib/config/config-store';
import { DatabaseStore } from '@/lib/config/database-store';
import { HubStore } from '@/lib/config/hub-store';
import type { Database } from '@/lib/database/database';
import { DEMO_RULES } from '@/lib/demo/catalogue/rules';
import { databaseRuleStore, type RuleStore } from '@/lib/interpreter/rules/store';
import { isWhole } from '@/lib/kube/share';
import { NO_API_SERVER } from '@/lib/sources/cluster-config';
import type { Settings } from './settings/definitions';

/** Where the settings say that rules are kept. The fleet must have its first clusters. */
export async function openRuleStore(
  settings: Settings,
  fleet: Fleet,
  database: Database,
  isDemo: boolean,
): Promise<RuleStore> {
  const { hub } = settings;
  if (hub === undefined) {
    await settleDemoRules(databaseRuleStore(database), isDemo);
    return new DatabaseStore(database, CUSTOMIZATIONS, () => shardRefusal(fleet));
  }
  if (fleet.clusters.find(hub)?.capabilities.directReads === false) {
    throw new Error(`--hub names "${hub}", which ${NO_API_SERVER}.`);
  }
  if (!fleet.clusters.has(hub)) throw unknownHub(hub, fleet.clusters.names());
  return new HubStore(fleet, hub, CUSTOMIZATIONS, hubRefusal(settings), database);
}

/** Registries are kept where the rules are. */
export function openRegistryStore(
  settings: Settings,
  fleet: Fleet,
  database: Database,
): ConfigStore {
  return settings.hub === undefined
    ? new DatabaseStore(database, REGISTRIES, () => shardRefusal(fleet))
    : new HubStore(fleet, settings.hub, REGISTRIES, hubRefusal(settings), database);
}

function shardRefusal({ share }: Fleet): string {
  return isWhole(share)
    ? ''
    : 'Each replica has its own database, so an edit would reach only one shard. Start them with ' +
        '--hub and --hub-writes to share rules and registries.';
}

function hubRefusal({ readOnly, hubWrites }: Settings): string {
  if (readOnly) return 'Fleetglass runs with --read-only, so nothing is saved to the hub.';
  return hubWrites
    ? ''
    : 'Saving to the hub needs --hub-writes, since Karmada acts on what is there.';
}

/** The demo's rules come with the demo and go with it, unless someone has edited them. */
async function settleDemoRules(store: RuleStore, isDemo: boolean): Promise<void> {
  for (const rule of DEMO_RULES) {
    const object = objectOf(rule);
    const current = await store.get(rule.name);
    if (isDemo && !current) await store.save(object, {});
    if (!isDemo && hasSameContent(current, object)) await store.remove(rule.name, {});
  }
}

export function unknownHub(hub: string, contexts: Iterable<string>): Error {
  const hint = didYouMean(hub, contexts);
  return new Error(`--hub names "${hub}", which is not among the chosen contexts.${hint}`);
}
