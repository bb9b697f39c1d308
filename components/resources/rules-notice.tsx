import { Braces } from 'lucide-react';
import type { ReactNode } from 'react';
import { formatCount } from '@/components/ui/format';
import { Meter } from '@/components/ui/meter';
import type { RuleCoverage } from '@/lib/api/coverage';

/** Health does not yet follow the rules. This shares the health bar's line, so it moves no row. */
export function RulesNotice({ rules }: { rules: RuleCoverage }): ReactNode {
  const { message, done = 0, total } = rules;
  const share = total ? `${formatCount(done)} of ${formatCount(total)}` : '';
  return (
    <div className="ml-auto flex max-w-2/3 shrink-0 animate-late items-center gap-2 pl-4 text-muted">
      <Braces />
      <p role="status" title={message} className="truncate">
        {message}
      </p>
      {total ? (
        <>
          <span className="shrink-0 text-xs tabular-nums @max-2xl:hidden">{share}</span>
          <Meter
            role="progressbar"
            label="Objects judged"
            value={done}
            max={total}
            text={share}
            className="w-16"
          />
        </>
      ) : null}
    </div>
  );
}
