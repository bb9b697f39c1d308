import type { ReactNode } from 'react';
import type { ActionFlow } from '@/components/actions/use-action-flow';
import { countOf } from '@/components/ui/format';
import type { ActionOf, DrainOption } from '@/lib/api/features/actions';
import { DRAIN_TIMEOUT_SECONDS } from '@/lib/api/values/actions';
import { SecondsField } from './seconds-field';

const OPTIONS: [option: DrainOption, consequence: string][] = [
  ['force', 'that no controller would replace'],
  ['deleteEmptyDirData', 'with an emptyDir volume, and lose that data'],
];

/** Offers each of kubectl's options only if some pod needs it. */
export function DrainOptions({
  flow,
  action,
}: {
  flow: ActionFlow;
  action: ActionOf<'drain'>;
}): ReactNode {
  const pods = flow.lines.flatMap((line) => line.pods ?? []);
  return (
    <div className="grid gap-1.5 border-t px-4 py-2.5">
      {OPTIONS.map(([option, consequence]) => {
        const count = pods.filter(({ needs }) => needs?.includes(option)).length;
        if (count === 0) return null;
        return (
          <label key={option} className="flex items-center gap-2">
            <input
              type="checkbox"
              checked={action[option] ?? false}
              onChange={({ target }) => flow.recheck({ ...action, [option]: target.checked })}
              className="accent-accent focus-visible:outline-offset-1"
            />
            <span>
              Also evict {countOf(count, 'pod')} {consequence}{' '}
              <code className="font-mono text-xs text-muted">({option})</code>
            </span>
          </label>
        );
      })}
      <SecondsField
        label="Give up on a node after"
        seconds={action.timeoutSeconds ?? DRAIN_TIMEOUT_SECONDS}
        least={1}
        onChange={(timeoutSeconds) => flow.amend({ action: { ...action, timeoutSeconds } })}
      />
    </div>
  );
}
