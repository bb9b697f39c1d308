import { ChevronDown } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { ActionFlow } from '@/components/actions/use-action-flow';
import {
  clustersInPlay,
  moved,
  orderOf,
  placesFor,
  suggestPlan,
} from '@/components/actions/wave-plan';
import { useFleet } from '@/components/data/use-stream';
import { ClusterName } from '@/components/fleet/cluster-name';
import { Button } from '@/components/ui/button';
import { Menu } from '@/components/ui/menu';
import { SecondsField } from './seconds-field';

/** Lets a run over several clusters go in waves, and a cluster be moved to another wave. */
export function WaveEditor({ flow: { lines, plan, amend } }: { flow: ActionFlow }): ReactNode {
  const fleet = useFleet();
  const [lastMoved, setLastMoved] = useState<string>();
  const clusters = clustersInPlay(lines);
  if (clusters.length < 2) return null;
  const isProtected = (name: string) =>
    fleet?.items.some((one) => one.name === name && one.protected) ?? false;
  const leftOut = [...new Set(lines.map(({ target }) => target.cluster))].filter(
    (name) => !clusters.includes(name),
  );
  const order = plan ? orderOf(plan, clusters) : [];
  return (
    <div className="grid max-h-[32vh] gap-2 overflow-y-auto border-t px-4 py-2.5">
      <label className="flex items-center gap-2">
        <input
          type="checkbox"
          checked={plan !== undefined}
          onChange={({ target }) =>
            amend({ plan: target.checked ? suggestPlan(clusters, isProtected) : undefined })
          }
          className="accent-accent focus-visible:outline-offset-1"
        />
        <span>
          <span className="font-medium">Run in waves</span>{' '}
          <span className="text-muted">and halt if one does not turn healthy</span>
        </span>
      </label>
      {plan && (
        <>
          <ol aria-label="Order of the waves" className="grid gap-1.5 sm:pl-5">
            {order.map((wave, index) => (
              <li key={index} className="flex items-start gap-3">
                <span className="w-14 shrink-0 leading-7 font-medium">Wave {index + 1}</span>
                <div className="flex min-w-0 flex-wrap gap-1.5">
                  {wave.map((name) => (
                    <MoveMenu
                      key={name}
                      name={name}
                      order={order}
                      // Its button is made anew in the other wave.
                      autoFocus={name === lastMoved}
                      onMove={(next) => {
                        setLastMoved(name);
                        amend({ plan: { ...plan, order: next } });
                      }}
                    />
                  ))}
                </div>
              </li>
            ))}
          </ol>
          {order.length === 1 && (
            <p className="text-muted sm:pl-5">
              All clusters are in one wave, so none waits for another.
            </p>
          )}
          {leftOut.length > 0 && (
            <p className="wrap-anywhere text-muted sm:pl-5">
              In no wave, because no object is ready there: {leftOut.join(', ')}.
            </p>
          )}
          <div className="flex flex-wrap gap-x-5 gap-y-1.5 sm:pl-5">
            <SecondsField
              label="Halt after"
              seconds={plan.timeoutSeconds}
              least={1}
              onChange={(timeoutSeconds) => amend({ plan: { ...plan, timeoutSeconds } })}
            />
            <SecondsField
              label="Must stay healthy for"
              seconds={plan.steadySeconds}
              least={0}
              onChange={(steadySeconds) => amend({ plan: { ...plan, steadySeconds } })}
            />
          </div>
        </>
      )}
    </div>
  );
}

interface MoveProps {
  name: string;
  order: string[][];
  autoFocus: boolean;
  onMove: (order: string[][]) => void;
}

function MoveMenu({ name, order, autoFocus, onMove }: MoveProps): ReactNode {
  const titleOf = (to: number) =>
    to < 0 ? 'a new first wave' : to === order.length ? 'a new last wave' : `wave ${to + 1}`;
  return (
    <Menu
      trigger={
        <Button
          aria-label={`Move ${name}`}
          autoFocus={autoFocus}
          className="max-w-full font-normal"
        >
          <ClusterName name={name} />
          <ChevronDown className="text-faint" />
        </Button>
      }
      items={placesFor(order, name).map((to) => ({
        title: `Move to ${titleOf(to)}`,
        run: () => onMove(moved(order, name, to)),
      }))}
    />
  );
}
