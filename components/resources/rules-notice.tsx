import { Braces } from 'lucide-react';
import type { ReactNode } from 'react';
import { formatCount } from '@/components/ui/format';
import { Meter } from '@/components/ui/meter';
import { Notice } from '@/components/ui/notice';
import { useDrawnAfter } from '@/components/ui/use-drawn-after';
import type { RuleCoverage } from '@/lib/api/coverage';

/** Most kinds are judged within this, and their rows then need not move for a notice. */
const QUIET_FRAMES = 20;

/** Says that the rows' health does not yet follow the rules. */
export function RulesNotice({
  rules: { message, done = 0, total = 0 },
}: {
  rules: RuleCoverage;
}): ReactNode {
  const isDrawn = useDrawnAfter(QUIET_FRAMES);
  if (!isDrawn) return null;
  const share = `${formatCount(done)} of ${formatCount(total)}`;
  const progress = total > 0 && (
    <>
      <span className="shrink-0 text-xs text-muted tabular-nums">{share}</span>
      <Meter
        role="progressbar"
        label="Objects judged"
        value={done}
        max={total}
        text={share}
        className="w-1/6 max-w-56"
      />
    </>
  );
  return (
    <Notice icon={Braces} action={progress}>
      {message}
    </Notice>
  );
}
