import { LoaderCircle } from 'lucide-react';
import type { ReactNode } from 'react';
import { Meter } from './meter';
import { Notice } from './notice';

interface Props {
  /** The meter's name. */
  label: string;
  done: number;
  /** Zero while it is not known, and then there is no meter. */
  total: number;
  /** `done` and `total` as text. */
  share: string;
  details?: ReactNode;
  children: ReactNode;
}

/**
 * Shows work in progress. It goes below the content, so that appearing and disappearing shifts
 * nothing.
 */
export function ProgressNotice({ label, done, total, share, details, children }: Props): ReactNode {
  const action = (
    <>
      {total > 0 && (
        <Meter
          role="progressbar"
          label={label}
          value={done}
          max={total}
          text={share}
          className="w-1/5 max-w-56"
        />
      )}
      {details}
    </>
  );
  return (
    <Notice icon={LoaderCircle} edge="top" action={action}>
      <p className="line-clamp-2 tabular-nums">{children}</p>
    </Notice>
  );
}
