import clsx from 'clsx';
import { type ReactNode, useState } from 'react';
import { ClusterName } from '@/components/fleet/cluster-name';
import { type Coverage, isAccountedFor, isCurrent } from '@/lib/api/coverage';

const FOLDED = 8;

/** Lists cluster names, and adds the state of any cluster whose data may be out of date. */
export function ClusterTags({
  names,
  coverage,
}: {
  names: string[];
  coverage: Coverage;
}): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const doubtful = coverage.clusters.filter(
    ({ state }) => state === 'paused' || !(isCurrent(state) || isAccountedFor(state)),
  );
  const doubts = new Map(doubtful.map(({ name, state }) => [name, state]));
  const ordered = names.toSorted((a, b) => Number(doubts.has(b)) - Number(doubts.has(a)));
  const shown = isOpen ? ordered : ordered.slice(0, FOLDED);
  return (
    <ul className="mt-1.5 flex flex-wrap gap-x-3 gap-y-0.5">
      {shown.map((name) => (
        <li key={name} className={clsx('flex min-w-0 gap-1', doubts.has(name) && 'text-faint')}>
          <ClusterName name={name} className="gap-1.5!" />
          {doubts.has(name) && <span className="shrink-0">({doubts.get(name)})</span>}
        </li>
      ))}
      {names.length > FOLDED && (
        <li>
          <button type="button" onClick={() => setOpen(!isOpen)} className="link relative">
            {isOpen ? 'Fewer' : `${names.length - FOLDED} more`}
          </button>
        </li>
      )}
    </ul>
  );
}
