import clsx from 'clsx';
import { CircleOff, Hourglass, LoaderCircle, Lock, OctagonAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { useConnectionStatus, useTopic } from '@/components/data/use-stream';
import { Age } from '@/components/ui/age';
import { formatAmount } from '@/components/ui/amounts';
import { Meter } from '@/components/ui/meter';
import { Tag } from '@/components/ui/tag';
import type { Consumer, Gauge } from '@/lib/api/features/charts';
import type { ObjectRequest } from '@/lib/api/parameters';
import { MEASURES } from './measures';
import { Remark } from './remark';
import { TimeChart } from './time-chart';

const LACKS = {
  'no-sample': { icon: Hourglass, title: 'No sample' },
  'no-metrics': { icon: CircleOff, title: 'This cluster has no metrics' },
  forbidden: { icon: Lock, title: 'You may not read its usage' },
  failed: { icon: OctagonAlert, title: 'Usage cannot be shown' },
};

/** From this share of its limit, a container is close to being killed or throttled. */
const NEAR_LIMIT = 0.9;

/** What a pod's containers or a node use now, and have used while someone looked. */
export function LiveUsage({ target }: { target: ObjectRequest }): ReactNode {
  const { value: usage, failure } = useTopic('objectUsage', target);
  const isConnected = useConnectionStatus().phase === 'open';
  const shown = failure ? undefined : usage;

  return (
    <section aria-label="Live usage" className="border-b px-4 py-3">
      <div className="flex items-center gap-2 text-xs text-faint">
        <h3 className="mr-auto font-medium">Now</h3>
        {shown?.isOld && <Tag>Old sample</Tag>}
        {shown?.sampled && (
          <span>
            Measured <Age time={shown.sampled} ago />
          </span>
        )}
      </div>
      {failure && <Remark {...LACKS.failed}>{failure.message}</Remark>}
      {!failure && !usage && <Remark icon={LoaderCircle} title="Loading the usage" />}
      {shown && shown.state !== 'measured' && (
        <Remark {...LACKS[shown.state]}>{shown.message}</Remark>
      )}
      {shown && (
        <div className={clsx((shown.isOld || !isConnected) && 'not-current')}>
          {shown.state === 'measured' &&
            shown.consumers.map((one) => (
              <ConsumerUsage key={one.name} consumer={one} isNamed={target.kind === 'pods'} />
            ))}
          {shown.charts.length > 0 && (
            <h4 className="mt-4 text-xs text-faint">
              <span className="font-medium">Recent samples</span>, collected while this tab is open
            </h4>
          )}
          {shown.charts.map((chart) => (
            <TimeChart key={chart.measure} times={shown.times} chart={chart} />
          ))}
        </div>
      )}
    </section>
  );
}

function ConsumerUsage({ consumer, isNamed }: { consumer: Consumer; isNamed: boolean }): ReactNode {
  return (
    <div role="group" aria-label={consumer.name} className="mt-2">
      {isNamed && <h4 className="font-medium wrap-anywhere">{consumer.name}</h4>}
      <div className="grid grid-cols-2 gap-x-5">
        <Figure measure="cpu" gauge={consumer.cpu} />
        <Figure measure="memory" gauge={consumer.memory} />
      </div>
    </div>
  );
}

function Figure({ measure, gauge }: { measure: 'cpu' | 'memory'; gauge: Gauge }): ReactNode {
  const { title, unit } = MEASURES[measure];
  const { used, request, limit, allocatable } = gauge;
  const ceiling = allocatable ?? limit;
  const scale = ceiling ?? request;
  const against = (name: string, bound: number | null): string => {
    if (bound === null) return `No ${name}`;
    const amount = `${formatAmount(bound, unit)} ${name}`;
    return used === null ? amount : `${formatAmount((100 * used) / bound, 'percent')} of ${amount}`;
  };
  const lines =
    allocatable === null
      ? [against('request', request), against('limit', limit)]
      : [against('allocatable', allocatable)];

  return (
    <div className="tabular-nums">
      <p className="flex items-baseline justify-between">
        <span className="text-muted">{title}</span>{' '}
        <span className="text-base font-semibold">
          {used === null ? 'Not measured' : formatAmount(used, unit)}
        </span>
      </p>
      {used !== null && scale !== null && (
        <Meter
          role="meter"
          label={title}
          value={used}
          max={scale}
          text={lines.join(', ')}
          tone={ceiling !== null && used >= NEAR_LIMIT * ceiling ? 'warn' : 'accent'}
          className="my-1"
        />
      )}
      {lines.map((line) => (
        <p key={line} className="text-xs text-muted">
          {line}
        </p>
      ))}
    </div>
  );
}
