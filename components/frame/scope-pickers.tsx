import { ChevronDown, Folder, type LucideIcon, Network } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useFleet, useRows } from '@/components/data/use-stream';
import { ClusterName } from '@/components/fleet/cluster-name';
import { StateBadge } from '@/components/fleet/cluster-state';
import { useCompletions } from '@/components/fleet/use-completions';
import { useScope } from '@/components/fleet/use-scope';
import { useDebounced } from '@/components/hooks/use-debounced';
import { useHotkeys } from '@/components/hooks/use-hotkeys';
import { Button } from '@/components/ui/button';
import { countOf, includesText } from '@/components/ui/format';
import { Checklist, type Choice } from '@/components/ui/inputs/checklist';
import { Popover } from '@/components/ui/popover';
import { LIMITS } from '@/lib/api/limits';
import { quoteValue } from '@/lib/formats/query-syntax';
import { useCurrentKind } from './use-current-kind';

export function ClusterScope(): ReactNode {
  const [{ cluster }] = useScope();
  return (
    <ScopePicker noun="cluster" icon={Network} chosen={cluster}>
      <ClusterChoices />
    </ScopePicker>
  );
}

export function NamespaceScope(): ReactNode {
  const [{ namespace }] = useScope();
  const ignored = useCurrentKind()?.namespaced === false && namespace.length > 0;
  return (
    <>
      <ScopePicker noun="namespace" icon={Folder} chosen={namespace}>
        <NamespaceChoices />
      </ScopePicker>
      {ignored && (
        <span className="truncate text-xs text-faint max-lg:hidden">
          This kind has no namespaces
        </span>
      )}
    </>
  );
}

interface PickerProps {
  noun: 'cluster' | 'namespace';
  icon: LucideIcon;
  chosen: string[];
  children: ReactNode;
}

function ScopePicker({ noun, icon: Icon, chosen, children }: PickerProps) {
  const summary = chosen.length > 1 ? countOf(chosen.length, noun) : (chosen[0] ?? `All ${noun}s`);
  const [open, setOpen] = useState(false);
  useHotkeys({ [`${noun}s` as const]: () => setOpen(true) });
  const trigger = (
    <Button
      variant="ghost"
      className="min-w-7 shrink!"
      aria-label={`Scope by ${noun}: ${summary}`}
      title={chosen.join('\n')}
    >
      <Icon className={chosen.length > 0 ? 'text-accent' : undefined} />
      <span
        className={`max-w-56 truncate ${chosen.length > 0 ? 'text-accent' : 'text-ink max-sm:hidden'}`}
      >
        {summary}
      </span>
      <ChevronDown className="max-sm:hidden" />
    </Button>
  );
  return (
    <Popover
      label={`Scope by ${noun}`}
      trigger={trigger}
      state={{ open, onOpenChange: setOpen }}
      className="min-w-80"
    >
      {children}
    </Popover>
  );
}

function ClusterChoices() {
  const [scope, setScope] = useScope();
  const [search, setSearch] = useState('');
  const clusters = useFleet()?.items ?? [];
  const gone = scope.cluster.filter((chosen) => !clusters.some(({ name }) => name === chosen));

  const choices: Choice[] = [
    ...gone.map((name) => ({ value: name, label: name, detail: 'Not in the fleet' })),
    ...clusters
      .filter(({ name, labels }) =>
        [name, ...Object.entries(labels).map((pair) => pair.join('='))].some((text) =>
          includesText(text, search),
        ),
      )
      .map(({ name, state, reason }) => ({
        value: name,
        label: <ClusterName name={name} />,
        detail: state !== 'live' && <StateBadge state={state} reason={reason} />,
      })),
  ];
  return (
    <Checklist
      label="Find a cluster by name or label"
      search={search}
      onSearch={setSearch}
      choices={choices}
      checked={scope.cluster}
      onChange={(cluster) => setScope({ cluster })}
      reset={{ label: 'Show all clusters', run: () => setScope({ cluster: [] }) }}
    />
  );
}

/** Someone who may not list namespaces still gets those of the pods that they can see. */
function useNamespaceNames(cluster: string[], search: string): string[] {
  const prefix = useDebounced(search, 150);
  const ofPods = useCompletions({ kind: 'pods', key: 'ns', prefix: search, cluster });
  const q = prefix && `name:*${quoteValue(prefix)}*`;
  const request = { kind: 'namespaces', cluster, sort: 'name', limit: LIMITS.windowRows };
  const first = useRows(request).value;
  const isCutShort = first !== undefined && first.total > first.rows.length;
  const found = useRows(isCutShort && q ? { ...request, q } : null).value;
  const rows = [...(first?.rows ?? []), ...(found?.rows ?? [])];
  return [...ofPods.map(({ value }) => value), ...rows.map(({ name }) => name)];
}

function NamespaceChoices() {
  const [scope, setScope] = useScope();
  const [search, setSearch] = useState('');
  const typed = search.trim();
  const known = new Set([...scope.namespace, ...useNamespaceNames(scope.cluster, typed)]);

  const choices: Choice[] = [...known]
    .filter((name) => includesText(name, typed))
    .sort()
    .map((name) => ({ value: name, label: name }));
  if (typed && !known.has(typed)) choices.push({ value: typed, label: typed, detail: 'As typed' });
  return (
    <Checklist
      label="Find or type a namespace"
      search={search}
      onSearch={setSearch}
      choices={choices}
      checked={scope.namespace}
      onChange={(namespace) => setScope({ namespace })}
      reset={{ label: 'Show all namespaces', run: () => setScope({ namespace: [] }) }}
    />
  );
}
