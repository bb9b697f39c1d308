import type { ReactNode } from 'react';
import { useStored } from '@/components/data/use-stored';
import type { Target } from '@/lib/api/features/rule';
import { draftKey, readDraft } from './draft';

/** A badge that shows while this browser has an unsaved draft of the rule. */
export function DraftMark({ origin }: { origin: string | Target }): ReactNode {
  const [draft] = useStored(draftKey(origin), readDraft);
  if (!draft) return null;
  return (
    <span
      title="This browser keeps unsaved changes"
      className="shrink-0 rounded bg-accent-soft px-1.5 py-px text-xs font-medium text-accent"
    >
      Draft
    </span>
  );
}
