import { ChevronDown } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useFleet } from '@/components/data/use-stream';
import { ClusterName } from '@/components/fleet/cluster-name';
import { Button } from '@/components/ui/button';
import { countOf, includesText } from '@/components/ui/format';
import { Checklist } from '@/components/ui/inputs/checklist';
import { Popover } from '@/components/ui/popover';
import { labelSelectorText } from '@/lib/formats/label-selectors';
import { valueAt } from '@/lib/kube/object';
import type { Form } from './draft';

interface Props {
  form: Form;
  edit: (change: Partial<Form>) => void;
}

export function ClusterFields({ form, edit }: Props): ReactNode {
  const location = labelSelectorText(valueAt(form.rest, 'spec', 'targetCluster', 'fieldSelector'));
  return (
    <fieldset className="flex min-w-0 flex-col gap-2">
      <legend className="mb-1 text-xs text-muted">Clusters</legend>
      <div className="flex flex-wrap gap-2">
        <ClusterChoice
          title="From"
          none="all clusters"
          names={form.clusterNames}
          onChange={(clusterNames) => edit({ clusterNames })}
        />
        <ClusterChoice
          title="Except"
          none="none"
          names={form.exclude}
          onChange={(exclude) => edit({ exclude })}
        />
      </div>
      <input
        aria-label="Cluster labels"
        placeholder="With the labels, such as env=prod, tier in (web, api)"
        value={form.labels}
        spellCheck={false}
        onChange={({ target }) => edit({ labels: target.value })}
        className="field"
      />
      <p className="text-xs text-muted">
        {location && `Only where ${location}. `}Provider, region and zone are chosen in the YAML.
      </p>
    </fieldset>
  );
}

interface ChoiceProps {
  title: string;
  /** The label for an empty list of names. */
  none: string;
  names: string[];
  onChange: (names: string[]) => void;
}

function ClusterChoice({ title, none, names, onChange }: ChoiceProps) {
  const [search, setSearch] = useState('');
  const known = useFleet()?.items.map(({ name }) => name) ?? [];
  const choices = [...new Set([...known, ...names])]
    .filter((name) => includesText(name, search))
    .map((name) => ({ value: name, label: <ClusterName name={name} /> }));
  const trigger = (
    <Button className="max-w-full">
      <span className="font-normal text-muted">{title}</span>{' '}
      <span className="truncate">
        {names.length > 1 ? countOf(names.length, 'cluster') : (names[0] ?? none)}
      </span>
      <ChevronDown className="text-faint" />
    </Button>
  );
  return (
    <Popover label={title} trigger={trigger} className="w-72">
      <Checklist
        search={search}
        choices={choices}
        onChange={onChange}
        label="Find a cluster"
        onSearch={setSearch}
        checked={names}
        reset={{ label: `${title} ${none}`, run: () => onChange([]) }}
      />
    </Popover>
  );
}
