import { useStored } from '@/components/data/use-stored';
import {
  type Draft,
  draftKey,
  draftOf,
  readDraft,
  ruleToSave,
  sameRule,
} from '@/components/interpreters/draft';
import type { Rule } from '@/lib/api/features/rule';
import { STARTERS } from './script/starters';
import type { Origin } from './use-workbench-url';

export interface DraftState {
  /** Until it is edited, this is the saved rule, or the starter script for a new one. */
  draft: Draft;
  isChanged: boolean;
  edit: (change: Partial<Rule>, dialect?: Draft['dialect']) => void;
  discard: () => void;
}

function initialRule(origin: Origin): Rule {
  const scripts = { InterpretHealth: STARTERS.InterpretHealth };
  if (typeof origin !== 'string') return { name: '', target: origin, scripts };
  return { name: origin, target: { apiVersion: '', kind: '' }, scripts };
}

/** Every edit goes to the browser's storage at once, so nothing is lost by leaving. */
export function useDraft(origin: Origin, saved: Rule | null): DraftState {
  const [stored, store] = useStored(draftKey(origin), readDraft);
  const untouched = draftOf(saved ?? initialRule(origin), saved);
  const differs = ({ rule, dialect }: Draft) =>
    dialect !== untouched.dialect || !sameRule(rule, untouched.rule);
  // Someone may have saved the very same change.
  const isChanged = stored !== null && differs(stored) && !sameRule(ruleToSave(stored), saved);
  const draft =
    stored && differs(stored) ? { ...stored, ...(!isChanged && { base: saved }) } : untouched;

  return {
    draft,
    isChanged,
    edit(change, dialect = draft.dialect) {
      const next = { ...draft, dialect, rule: { ...draft.rule, ...change } };
      store(differs(next) ? next : null);
    },
    discard: () => store(null),
  };
}
