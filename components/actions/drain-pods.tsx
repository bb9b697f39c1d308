import clsx from 'clsx';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { objectHref } from '@/components/fleet/links';
import { countOf } from '@/components/ui/format';
import { Meter } from '@/components/ui/meter';
import type { ActionTarget, DrainedPod } from '@/lib/api/features/actions';

/** What holds a drain up comes first. The titles are those of a dry run and of a run. */
const GROUPS: [state: DrainedPod['state'], forecast: string, title: string][] = [
  ['refused', 'Would stop the drain', 'Not evicted'],
  ['blocked', 'Blocked by a disruption budget', 'Blocked'],
  ['terminating', 'Terminating', 'Terminating'],
  ['evict', 'Would be evicted', 'To be evicted'],
  ['gone', 'Gone', 'Gone'],
  ['skip', 'Would stay', 'Staying'],
];

/** More refused pods than this are folded, so that they do not push the other groups out of sight. */
const MOST_UNFOLDED = 8;

interface Props {
  node: ActionTarget;
  pods: DrainedPod[];
  isForecast: boolean;
}

/** A node's pods, grouped by what a drain does with them. */
export function DrainPods({ node, pods, isForecast }: Props): ReactNode {
  const leaving = pods.filter(({ state }) => state !== 'skip').length;
  const gone = pods.filter(({ state }) => state === 'gone').length;
  return (
    <>
      {!isForecast && leaving > 0 && (
        <Meter
          role="progressbar"
          label={`Drain of ${node.name}`}
          value={gone}
          max={leaving}
          text={`${gone} of ${countOf(leaving, 'pod')} gone`}
        />
      )}
      <div className="divide-y divide-line-soft rounded-md border text-xs">
        {GROUPS.map(([state, forecast, running]) => {
          const own = pods.filter((pod) => pod.state === state);
          const title = isForecast ? forecast : running;
          if (own.length === 0) return null;
          return (
            <details
              key={state}
              open={
                state === 'refused'
                  ? own.length <= MOST_UNFOLDED
                  : state !== 'skip' && state !== 'gone'
              }
              className="px-2 py-1.5"
            >
              <summary
                className={clsx('font-medium', {
                  'text-bad': state === 'refused',
                  'text-warn': state === 'blocked',
                })}
              >
                {title}: {countOf(own.length, 'pod')}
              </summary>
              <ul aria-label={title} className="pt-1 pl-3 leading-6">
                {own.map(({ namespace, name, message }) => (
                  <li key={`${namespace}/${name}`}>
                    <Link
                      href={objectHref(
                        'pods',
                        { cluster: node.cluster, namespace, name },
                        { cluster: [], namespace: [] },
                      )}
                      target="_blank"
                      prefetch={false}
                      className="mr-1 hover:underline"
                    >
                      <span className="text-muted">{namespace}/</span>
                      <span className="font-medium">{name}</span>
                    </Link>{' '}
                    <span className="text-muted">{message}</span>
                  </li>
                ))}
              </ul>
            </details>
          );
        })}
      </div>
    </>
  );
}
