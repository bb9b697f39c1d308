import clsx from 'clsx';
import { memo } from 'react';
import { ClusterName } from '@/components/fleet/cluster-name';
import { formatBytes } from '@/components/ui/format';
import type { BufferedLine } from '@/lib/formats/log-buffer';

/** Which parts of a line's time and origin to show. Only those that differ between lines are. */
export type OriginParts = Record<'date' | 'cluster' | 'pod' | 'container', boolean>;

interface Props extends OriginParts {
  line: BufferedLine;
  highlight: RegExp | undefined;
}

/** Matches an error level in the common log formats. */
const ERROR = /^(panic:|[EF]\d{4} )|\b(ERROR|FATAL|PANIC)\b|level"?[=:] ?"?(error|fatal|panic)/;
const LEVEL_WITHIN = 120;
const MOST_PIECES = 201;

const CLOCK = new Intl.DateTimeFormat('en-US', {
  hour: '2-digit',
  minute: '2-digit',
  second: '2-digit',
  fractionalSecondDigits: 3,
  hourCycle: 'h23',
});

const DAY = new Intl.DateTimeFormat('en-US', { month: 'short', day: '2-digit' });

function highlighted(text: string, highlight: RegExp | undefined) {
  if (!highlight) return text;
  const pieces = text.split(highlight);
  pieces.push(pieces.splice(MOST_PIECES - 1).join(''));
  return pieces.map((piece, index) =>
    index % 2 === 0 || !piece ? (
      piece
    ) : (
      <mark key={index} className="rounded-xs bg-(--glow) text-ink">
        {piece}
      </mark>
    ),
  );
}

export const LogRow = memo(function LogRow({ line, highlight, ...shows }: Props) {
  const { time, text, cut, isNote, origin } = line;
  const { cluster, pod, container } = origin;
  const isError = ERROR.test(text.slice(0, LEVEL_WITHIN));
  // The end of a pod's name is what differs within a workload.
  const shortPod = pod.slice(pod.lastIndexOf('-') + 1);
  return (
    <div
      className={clsx(
        'flex items-start gap-x-3 px-4 hover:bg-hover @max-lg:in-[.wrap-anywhere]:flex-wrap',
        isError && 'bg-bad-soft',
      )}
    >
      <time dateTime={time} title={time} className="shrink-0 text-muted">
        {shows.date && `${DAY.format(Date.parse(time))} `}
        {CLOCK.format(Date.parse(time))}
      </time>
      {shows.cluster && (
        <ClusterName name={cluster} className="w-32 shrink-0 font-sans text-muted" />
      )}
      {shows.pod && (
        <span title={pod} className="w-[5.5ch] shrink-0 truncate text-muted">
          {shortPod}
        </span>
      )}
      {shows.container && (
        <span title={container} className="w-[9ch] shrink-0 truncate text-muted">
          {container}
        </span>
      )}
      <span
        className={clsx('min-w-0 @max-lg:basis-full', isNote && 'font-sans text-accent italic')}
      >
        {highlighted(text, highlight)}
        {cut && <span className="font-sans text-muted"> … {formatBytes(cut)} more</span>}
      </span>
    </div>
  );
});
