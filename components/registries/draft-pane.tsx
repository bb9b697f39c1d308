import { type ReactNode, Suspense } from 'react';
import { Loading } from '@/components/ui/state-message';
import { YamlEditor } from '@/components/workbench/editors';
import { ClusterFields } from './cluster-fields';
import type { Draft, Form } from './draft';
import { SelectorFields } from './selector-fields';

interface Props {
  draft: Draft;
  /** A saved registry keeps its name. */
  isNew: boolean;
  onChange: (draft: Draft) => void;
}

export function DraftPane({ draft, isNew, onChange }: Props): ReactNode {
  if (draft.mode === 'yaml') {
    return (
      <Suspense fallback={<Loading title="Loading the editor" />}>
        <YamlEditor
          label="Registry YAML"
          text={draft.text}
          onChange={(text) => onChange({ mode: 'yaml', text })}
        />
      </Suspense>
    );
  }
  const edit = (change: Partial<Form>) => onChange({ ...draft, ...change });
  return (
    <div className="flex min-h-0 flex-1 flex-col gap-4 overflow-auto p-4">
      {isNew && (
        <label className="flex flex-col gap-1">
          <span className="text-xs text-muted">Name</span>
          <input
            value={draft.name}
            spellCheck={false}
            autoComplete="off"
            onChange={({ target }) => edit({ name: target.value })}
            className="field"
          />
        </label>
      )}
      <ClusterFields form={draft} edit={edit} />
      <SelectorFields selectors={draft.selectors} onChange={(selectors) => edit({ selectors })} />
    </div>
  );
}
