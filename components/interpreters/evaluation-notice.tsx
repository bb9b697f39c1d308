import type { ReactNode } from 'react';
import { countOf, formatCount } from '@/components/ui/format';
import { ProgressNotice } from '@/components/ui/notice';
import type { JudgingProgress } from '@/lib/api/features/interpreters';

export function EvaluationNotice({ judging }: { judging: JudgingProgress[] }): ReactNode {
  if (judging.length === 0) return null;
  const done = judging.reduce((sum, kind) => sum + kind.done, 0);
  const total = judging.reduce((sum, kind) => sum + kind.total, 0);
  const share = `${formatCount(done)} of ${countOf(total, 'object')}`;
  return (
    <ProgressNotice label="Objects evaluated" done={done} total={total} share={share}>
      <strong className="font-semibold">Applying the rules:</strong>{' '}
      <span aria-live="off">{share}.</span>{' '}
      <span className="text-muted">{judging.map(({ kind }) => kind).join(', ')}</span>
    </ProgressNotice>
  );
}
