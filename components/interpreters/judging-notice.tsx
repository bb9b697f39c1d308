import { LoaderCircle } from 'lucide-react';
import type { ReactNode } from 'react';
import { countOf, formatCount } from '@/components/ui/format';
import { Meter } from '@/components/ui/meter';
import { Notice } from '@/components/ui/notice';
import type { JudgingProgress } from '@/lib/api/interpreters';

export function JudgingNotice({ judging }: { judging: JudgingProgress[] }): ReactNode {
  if (judging.length === 0) return null;
  const done = judging.reduce((sum, kind) => sum + kind.done, 0);
  const total = judging.reduce((sum, kind) => sum + kind.total, 0);
  const share = `${formatCount(done)} of ${countOf(total, 'object')}`;
  const meter = (
    <Meter
      role="progressbar"
      label="Objects judged"
      value={done}
      max={total}
      text={share}
      className="w-1/5 max-w-56"
    />
  );
  return (
    <Notice icon={LoaderCircle} edge="top" action={meter}>
      <p className="truncate">
        <strong className="font-semibold">Judging again:</strong>{' '}
        <span aria-live="off" className="tabular-nums">
          {share}.
        </span>{' '}
        <span className="text-muted">{judging.map(({ kind }) => kind).join(', ')}</span>
      </p>
    </Notice>
  );
}
