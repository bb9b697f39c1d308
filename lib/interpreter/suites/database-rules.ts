import { CUSTOMIZATIONS, ruleOf } from '@/lib/api/rule';
import { notFound } from '@/lib/config/config-store';
import type { Database } from '@/lib/database/database';
import { Documents } from '@/lib/database/documents';
import { importRules } from '@/lib/interpreter/import/apply';
import { exportRules } from '@/lib/interpreter/import/export';
import { databaseRuleStore } from '@/lib/interpreter/rules/store';
import type { KubeObject } from '@/lib/kube/object';
import { kindId } from '@/lib/kube/reference';
import type { RuleKeeper } from './server-rules';

/** The rules of the embedded database, which a running server may have open too. */
export function databaseRules(database: Database): RuleKeeper {
  const documents = new Documents(database, kindId(CUSTOMIZATIONS));
  const all = (): KubeObject[] => documents.listAt(documents.latestSequence);
  return {
    import: (request) => importRules(request, databaseRuleStore(database), all().map(ruleOf)),
    async export(names) {
      if (names.length === 0) return exportRules(all());
      const objects = names.map((name) => {
        const object = documents.get(name);
        if (!object) throw notFound(name);
        return object;
      });
      return exportRules(objects);
    },
  };
}
