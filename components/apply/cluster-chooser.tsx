import { type ReactNode, useState } from 'react';
import { useFleet } from '@/components/data/use-stream';
import { ClusterName } from '@/components/fleet/cluster-name';
import { Button } from '@/components/ui/button';
import { countOf, includesText } from '@/components/ui/format';
import { FilterInput } from '@/components/ui/inputs/filter-input';
import { Tag } from '@/components/ui/tag';
import { messageOf } from '@/lib/api/errors';
import type { ClusterInfo } from '@/lib/api/features/fleet';
import { matchesLabels, parseLabelSelector } from '@/lib/kube/selectors/label-selector';

/** A text with an operator is a label selector. Any other is part of a name, or a label's key. */
function matching(
  clusters: ClusterInfo[],
  text: string,
): { found: ClusterInfo[]; problem?: string } {
  if (!/[=!(]/.test(text)) {
    return {
      found: clusters.filter(
        ({ name, labels }) => includesText(name, text) || Object.hasOwn(labels, text),
      ),
    };
  }
  try {
    const requirements = parseLabelSelector(text);
    return { found: clusters.filter(({ labels }) => matchesLabels(requirements, labels)) };
  } catch (error) {
    return { found: [], problem: `${messageOf(error)}.` };
  }
}

interface Props {
  chosen: string[];
  onChange: (names: string[]) => void;
}

export function ClusterChooser({ chosen, onChange }: Props): ReactNode {
  const [filter, setFilter] = useState('');
  const clusters = useFleet()?.items.filter(({ fromEtcd }) => !fromEtcd) ?? [];
  const { found, problem } = matching(clusters, filter.trim());
  const names = found.map(({ name }) => name);
  const unseen = chosen.filter((name) => !names.includes(name));
  const chooseFound = () => onChange([...new Set([...chosen, ...names])]);
  return (
    <div role="group" aria-label="Clusters" className="flex min-h-0 flex-1 flex-col">
      <div className="grid shrink-0 gap-1.5 px-3 pt-2 pb-1">
        <div className="flex items-center">
          <h2 className="flex-1 font-medium">Clusters</h2>
          <Button variant="ghost" disabled={names.length === 0} onClick={chooseFound}>
            {filter.trim() ? `Choose these ${names.length}` : 'Choose all'}
          </Button>
          <Button variant="ghost" disabled={chosen.length === 0} onClick={() => onChange([])}>
            Clear
          </Button>
        </div>
        <FilterInput
          label="Name or labels, as env=prod"
          value={filter}
          onChange={setFilter}
          onKeyDownCapture={(event) => {
            if (event.key !== 'Enter') return;
            event.preventDefault();
            if (filter.trim()) chooseFound();
          }}
        />
      </div>
      <ul className="min-h-0 flex-1 overflow-y-auto px-1.5 pb-1.5">
        {found.map(({ name, state, labels, protected: isProtected }) => (
          <li key={name}>
            <label
              title={Object.entries(labels)
                .map((label) => label.join('='))
                .join('\n')}
              className="menu-item hover:bg-hover"
            >
              <input
                type="checkbox"
                aria-label={name}
                checked={chosen.includes(name)}
                onChange={({ target }) =>
                  onChange(
                    target.checked ? [...chosen, name] : chosen.filter((one) => one !== name),
                  )
                }
                className="accent-accent focus-visible:outline-offset-1"
              />
              <ClusterName name={name} className="flex-1" />
              {state !== 'live' && <span className="shrink-0 text-xs text-muted">{state}</span>}
              {isProtected && (
                <span className="shrink-0">
                  <Tag>protected</Tag>
                </span>
              )}
            </label>
          </li>
        ))}
        {found.length === 0 && (
          <li className="px-2 py-1.5 text-muted">{problem ?? 'No cluster matches.'}</li>
        )}
      </ul>
      {unseen.length > 0 && (
        <p className="shrink-0 truncate px-3 pb-2 text-xs text-muted" title={unseen.join('\n')}>
          {countOf(unseen.length, 'more cluster')} chosen: {unseen.join(', ')}
        </p>
      )}
    </div>
  );
}
