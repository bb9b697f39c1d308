import { GitCompare, Info, Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { belongsTo, type Draft, sameRule } from '@/components/interpreters/draft';
import { PURPOSE_ORDER, PURPOSE_TEXTS } from '@/components/interpreters/purposes';
import { needsAttention, RuleProblem } from '@/components/interpreters/rule-problem';
import { Button } from '@/components/ui/button';
import { Notice } from '@/components/ui/notice';
import type { InterpreterInfo } from '@/lib/api/features/interpreters';
import type { Rule } from '@/lib/api/features/rule';

interface Props {
  draft: Draft;
  saved: Rule | null;
  info: InterpreterInfo | undefined;
  onCompare: () => void;
}

/** Warns if the saved rule has changed or fails, or if saving the draft would remove scripts. */
export function DraftNotices({
  draft: { rule, dialect, base },
  saved,
  info,
  onCompare,
}: Props): ReactNode {
  const dropped = PURPOSE_ORDER.filter(
    (one) => !belongsTo(dialect, one) && rule.scripts[one] && saved?.scripts[one],
  );
  return (
    <>
      {saved && !sameRule(saved, base) && (
        <Notice
          icon={GitCompare}
          tone="accent"
          action={<Button onClick={onCompare}>Compare</Button>}
        >
          <strong className="font-semibold">A newer version has been saved</strong> since this draft
          began.
        </Notice>
      )}
      {!saved && base && (
        <Notice icon={Trash2} tone="accent">
          <strong className="font-semibold">This rule was deleted.</strong> Saving the draft creates
          it again.
        </Notice>
      )}
      {dropped.length > 0 && (
        <Notice icon={Info}>
          A rule holds Karmada’s scripts or Argo CD’s, never both. Saving removes{' '}
          {dropped.map((purpose) => PURPOSE_TEXTS[purpose].title).join(', ')}.
        </Notice>
      )}
      {info && needsAttention(info) && (
        <div
          role="status"
          className="flex shrink-0 items-center justify-between gap-4 border-b bg-panel px-4 py-2"
        >
          <RuleProblem info={info} />
          <span className="shrink-0 text-xs text-muted">In the saved version</span>
        </div>
      )}
    </>
  );
}
