import clsx from 'clsx';
import { History, LoaderCircle, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from './button';
import { Meter } from './meter';
import { Popover } from './popover';

const TONES = {
  plain: 'bg-panel [&>svg]:text-muted',
  accent: 'bg-accent-soft [&>svg]:text-accent',
  warn: 'bg-warn-soft [&>svg]:text-warn',
};

interface Props {
  icon: LucideIcon;
  tone?: keyof typeof TONES;
  /** The side that gets a border. */
  edge?: 'top' | 'bottom';
  role?: 'status' | 'alert';
  action?: ReactNode;
  children: ReactNode;
}

/** A banner with a remark about the content next to it. */
export function Notice(props: Props): ReactNode {
  const { icon: Icon, tone = 'plain', edge = 'bottom', role = 'status', action, children } = props;
  return (
    <div
      className={clsx(
        'flex min-h-9 shrink-0 items-center gap-2 px-4 py-1',
        edge === 'top' ? 'border-t' : 'border-b',
        TONES[tone],
      )}
    >
      <Icon />
      <div role={role} className="min-w-0 flex-1 wrap-anywhere">
        {children}
      </div>
      {action}
    </div>
  );
}

interface DetailsProps {
  label: string;
  /** The button's text. */
  text?: string;
  children: ReactNode;
}

/** A button that opens a notice's details in a popover. */
export function NoticeDetails({ label, text = 'Details', children }: DetailsProps): ReactNode {
  const trigger = <Button variant="ghost">{text}</Button>;
  return (
    <Popover label={label} trigger={trigger} align="end" className="w-[28rem]">
      {children}
    </Popover>
  );
}

interface ProgressNoticeProps {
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
export function ProgressNotice({
  label,
  done,
  total,
  share,
  details,
  children,
}: ProgressNoticeProps): ReactNode {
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

/** Says that an editor opened on a draft that the browser had kept. */
export function RestoredNotice({ onStartOver }: { onStartOver: () => void }): ReactNode {
  return (
    <Notice icon={History} tone="accent" action={<Button onClick={onStartOver}>Start over</Button>}>
      Your unsaved draft was restored.
    </Notice>
  );
}
