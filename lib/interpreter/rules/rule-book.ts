import { CUSTOMIZATIONS } from '@/lib/api/features/rule';
import type { Clock } from '@/lib/async/clock';
import { ConfigBook, type ConfigKind } from '@/lib/config/config-book';
import type { ConfigManager, Snapshot } from './config-manager';
import type { RuleStore } from './store';
import { ruleProblem } from './validate';

const RULES: ConfigKind = {
  kind: CUSTOMIZATIONS.kind,
  noun: 'rule',
  plural: 'rules',
  code: 'bad-rule',
  problemOf: ruleProblem,
  bulkAdvice: 'An import takes several.',
};

/** Reads and writes rules by name. */
export class RuleBook extends ConfigBook<Snapshot> {
  constructor(
    store: RuleStore,
    manager: ConfigManager,
    clock: Clock,
    onSaved: (name: string) => void,
  ) {
    super(RULES, store, manager, clock, onSaved);
  }
}
