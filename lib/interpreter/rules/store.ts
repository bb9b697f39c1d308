import { CUSTOMIZATIONS } from '@/lib/api/features/rule';
import type { ConfigStore } from '@/lib/config/config-store';
import { DatabaseStore } from '@/lib/config/database-store';
import type { Database } from '@/lib/database/database';

export type RuleStore = ConfigStore;

export function databaseRuleStore(database: Database): RuleStore {
  return new DatabaseStore(database, CUSTOMIZATIONS);
}
