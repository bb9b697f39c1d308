import { ShieldAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Confirmation } from '@/lib/api/features/actions';

interface Props {
  confirmation: Confirmation;
  typed: string;
  onType: (typed: string) => void;
}

/** Says why a write needs a confirmation, and takes the phrase. */
export function ConfirmationField({ confirmation, typed, onType }: Props): ReactNode {
  return (
    <div className="flex gap-2 border-t bg-panel px-4 py-2.5">
      <ShieldAlert className="mt-[3px] text-accent" />
      <div className="grid min-w-0 flex-1 gap-1.5 wrap-anywhere">
        <p>
          {confirmation.reasons.join(' ')} To go on, type{' '}
          <strong className="font-mono text-xs font-semibold">{confirmation.phrase}</strong>
        </p>
        <input
          autoFocus
          aria-label={`Type ${confirmation.phrase} to confirm`}
          autoComplete="off"
          spellCheck={false}
          value={typed}
          onChange={({ target }) => onType(target.value)}
          className="field max-w-sm font-mono text-xs"
        />
      </div>
    </div>
  );
}
