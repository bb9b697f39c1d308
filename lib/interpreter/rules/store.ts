import { CUSTOMIZATIONS } from '@/lib/api/rule';
import type { Database } from '@/lib/database/database';
import type { ConfigStore } from '@/lib/fleet/config/config-store';
import { DatabaseStore } from '@/lib/fleet/config/database-store';

export type RuleStore = ConfigStore;

export function databaseRuleStore(database: Database): RuleStore {
  return new DatabaseStore(database, CUSTOMIZATIONS);
}
