import { Plus, X } from 'lucide-react';
import { type ReactNode, useId } from 'react';
import { useKinds } from '@/components/fleet/kinds';
import { Button, IconButton } from '@/components/ui/button';
import type { KindInfo } from '@/lib/api/features/fleet';
import type { ResourceSelector } from '@/lib/api/features/registries';
import { apiVersionOf } from '@/lib/kube/reference';
import { NO_SELECTOR } from './draft';

export function selectorOf({ group, versions, kind }: KindInfo): ResourceSelector {
  return { apiVersion: apiVersionOf({ group, version: versions[0] ?? 'v1' }), kind };
}

interface Props {
  selectors: ResourceSelector[];
  onChange: (selectors: ResourceSelector[]) => void;
}

const FIELDS = [
  { key: 'kind', title: 'Kind', hint: 'Kind' },
  { key: 'apiVersion', title: 'API version', hint: 'group/version' },
  { key: 'namespace', title: 'Namespace', hint: 'all namespaces' },
] as const;

export function SelectorFields({ selectors, onChange }: Props): ReactNode {
  const served = useKinds().map(selectorOf);
  const kindList = useId();

  function edit(index: number, key: keyof ResourceSelector, text: string) {
    const edited = { ...selectors[index]!, [key]: text };
    const matches = key === 'kind' ? served.filter(({ kind }) => kind === text) : [];
    const fits = matches.some(({ apiVersion }) => apiVersion === edited.apiVersion);
    onChange(selectors.with(index, fits ? edited : { ...edited, ...matches[0] }));
  }

  return (
    <fieldset className="flex min-w-0 flex-col items-start gap-1.5">
      <legend className="mb-1 text-xs text-muted">Kinds</legend>
      <datalist id={kindList}>
        {[...new Set(served.map(({ kind }) => kind))].map((kind) => (
          <option key={kind} value={kind} />
        ))}
      </datalist>
      {selectors.map((selector, index) => (
        <div key={index} className="flex w-full gap-1.5">
          {FIELDS.map(({ key, title, hint }) => (
            <input
              key={key}
              aria-label={`${title} ${index + 1}`}
              placeholder={hint}
              list={key === 'kind' ? kindList : undefined}
              value={selector[key] ?? ''}
              spellCheck={false}
              autoComplete="off"
              onChange={({ target }) => edit(index, key, target.value.trim())}
              className="field w-0 flex-1"
            />
          ))}
          <IconButton
            icon={X}
            label={`Remove kind ${index + 1}`}
            onClick={() => onChange(selectors.toSpliced(index, 1))}
          />
        </div>
      ))}
      <Button variant="ghost" onClick={() => onChange([...selectors, NO_SELECTOR])}>
        <Plus /> Add a kind
      </Button>
    </fieldset>
  );
}
