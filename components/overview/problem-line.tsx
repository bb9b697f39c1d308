import { useMutation } from '@tanstack/react-query';
import clsx from 'clsx';
import { Bell, BellOff } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { postJson } from '@/components/data/http';
import { ClusterName } from '@/components/fleet/cluster-name';
import { HEALTH_LOOKS, HealthIcon } from '@/components/fleet/health';
import { kindTitle, useKinds } from '@/components/fleet/kinds';
import { Age } from '@/components/ui/age';
import { Button, IconButton } from '@/components/ui/button';
import { countOf, formatClock, formatCount } from '@/components/ui/format';
import { Popover } from '@/components/ui/popover';
import type { LineProps } from '@/components/ui/virtual-lines';
import type { ClusterState } from '@/lib/api/coverage';
import type { Problem } from '@/lib/api/features/overview';
import { type ProblemLinksProps, ProblemLinks } from './problem-links';
import { RowsLink } from './rows-link';

const CLUSTERS_SHOWN = 4;

interface Props extends ProblemLinksProps {
  line: LineProps;
  notLive: Map<string, ClusterState>;
}

export function ProblemLine({ problem, line, notLive, onUndo }: Props): ReactNode {
  const { subject, namespace, status, reason, reasons, count, clusters, since, mutedUntil } =
    problem;
  const info = useKinds().find(({ id }) => id === problem.kind);
  const noun = !info ? problem.kind : count === 1 ? info.kind : kindTitle(info);
  const [subjectKind, ...name] = subject.split('/');
  const isOld = clusters.every((one) => notLive.has(one.name));
  const others = reasons.filter((one) => one !== reason);
  return (
    <li
      {...line}
      className={clsx(
        'flex gap-2.5 pt-2 pr-2 pb-1 pl-3',
        (isOld || mutedUntil) && 'not-current',
        isOld && 'hatched',
      )}
    >
      <span className="pt-[3px]">
        <HealthIcon status={status} />
      </span>
      <div className="min-w-0 flex-1">
        <div className="flex justify-between gap-2">
          <div className="flex min-w-0 flex-wrap items-baseline gap-x-2">
            <RowsLink rows={problem} className="flex min-w-0 font-medium whitespace-pre">
              {namespace && (
                <span className="flex shrink-0 font-normal text-muted">
                  <span className="max-w-36 truncate">{namespace}</span>
                  {' / '}
                </span>
              )}
              <span className="truncate">{name.join('/') || noun}</span>
            </RowsLink>
            <span className="text-xs text-faint">{subjectKind}</span>
            <span title={reason} className={clsx('min-w-0 truncate', HEALTH_LOOKS[status].text)}>
              {reason}
            </span>
            {others.length > 0 && (
              <span className="min-w-0 truncate text-xs text-faint">{others.join(', ')}</span>
            )}
          </div>
          <span className="shrink-0 pr-1.5 text-xs leading-5 text-muted">
            for <Age time={since} />
          </span>
        </div>
        {problem.message && (
          <p title={problem.message} className="line-clamp-2 text-xs wrap-anywhere text-muted">
            {problem.message}
          </p>
        )}
        <div className="flex items-center justify-end @max-xl:flex-wrap">
          <div className="flex min-w-0 grow flex-wrap items-center gap-x-3 text-xs text-muted">
            <RowsLink rows={problem} className="text-accent">
              {formatCount(count)} {noun} in {countOf(clusters.length, 'cluster')}
            </RowsLink>
            {clusters.slice(0, CLUSTERS_SHOWN).map((one) => (
              <RowsLink
                key={one.name}
                rows={problem}
                within={{ cluster: [one.name] }}
                className="flex max-w-56 gap-1"
              >
                <ClusterName name={one.name} className="gap-1.5!" />
                {clusters.length > 1 && (
                  <span className="text-faint">{formatCount(one.count)}</span>
                )}
                {notLive.has(one.name) && (
                  <span className="text-warn">{notLive.get(one.name)}</span>
                )}
              </RowsLink>
            ))}
            {clusters.length > CLUSTERS_SHOWN && (
              <RowsLink rows={problem}>+{clusters.length - CLUSTERS_SHOWN} more</RowsLink>
            )}
          </div>
          <div className="flex shrink-0">
            <ProblemLinks problem={problem} onUndo={onUndo} />
            <MuteButton problem={problem} />
          </div>
        </div>
      </div>
    </li>
  );
}

const SPANS = { '1 hour': 60, '8 hours': 480, '1 day': 1440, '1 week': 10_080 };

function MuteButton({ problem: { key, mutedUntil } }: { problem: Problem }): ReactNode {
  const [open, setOpen] = useState(false);
  const { mutate, error } = useMutation({
    mutationFn: async (minutes: number) =>
      (await postJson('/api/overview/mutes', { key, minutes })).text(),
    onSuccess: () => setOpen(false),
    onError: () => setOpen(true),
  });
  const label = mutedUntil ? `Muted until ${formatClock(mutedUntil, false)}` : 'Mute';
  const trigger = <IconButton icon={mutedUntil ? BellOff : Bell} label={label} />;
  return (
    <Popover
      label="Mute"
      trigger={trigger}
      align="end"
      state={{ open, onOpenChange: setOpen }}
      className="w-48 p-1"
    >
      {mutedUntil && (
        <Button variant="ghost" onClick={() => mutate(0)}>
          Unmute
        </Button>
      )}
      {Object.entries(SPANS).map(([span, minutes]) => (
        <Button key={span} variant="ghost" onClick={() => mutate(minutes)}>
          Mute for {span}
        </Button>
      ))}
      {error && (
        <p role="alert" className="p-2 text-bad">
          {error.message}
        </p>
      )}
    </Popover>
  );
}
