import type { ReactNode } from 'react';
import { useDrawnAfter } from '@/components/hooks/use-drawn-after';
import { formatCount } from '@/components/ui/format';
import { ProgressNotice } from '@/components/ui/notice';
import type { RuleCoverage } from '@/lib/api/coverage';

/** Most kinds are evaluated within this many frames, and a notice would only flicker. */
const QUIET_FRAMES = 20;

/** Says that the rules have not yet been applied to every row's health. */
export function RulesNotice({
  rules: { message, done = 0, total = 0 },
}: {
  rules: RuleCoverage;
}): ReactNode {
  const isDrawn = useDrawnAfter(QUIET_FRAMES);
  if (!isDrawn) return null;
  const share = `${formatCount(done)} of ${formatCount(total)}`;
  return (
    <ProgressNotice label="Objects evaluated" done={done} total={total} share={share}>
      {message}{' '}
      {total > 0 && (
        <span aria-live="off" className="text-muted">
          {share}
        </span>
      )}
    </ProgressNotice>
  );
}
