import type { ReactNode } from 'react';
import { type Draft, suggestedName } from '@/components/interpreters/draft';
import { Segments } from '@/components/ui/inputs/segments';
import { argoKeyOf, argoTargetOf } from '@/lib/api/features/rule';
import { STARTERS } from './script/starters';
import { TargetPicker } from './target-picker';
import type { DraftState } from './use-draft';

const DIALECTS = { karmada: 'Karmada', argo: 'Argo CD' };

interface Props extends Pick<DraftState, 'draft' | 'edit'> {
  /** A saved rule keeps its name. */
  isNew: boolean;
}

export function RuleFields({ draft: { rule, dialect }, edit, isNew }: Props): ReactNode {
  const { name, target, scripts, openLibs = false } = rule;

  function switchTo(next: Draft['dialect']) {
    const needsStarter = isNew && next === 'argo' && !scripts.ArgoHealth;
    edit(needsStarter ? { scripts: { ...scripts, ArgoHealth: STARTERS.ArgoHealth } } : {}, next);
  }

  return (
    <div className="flex shrink-0 flex-wrap items-end gap-x-3 gap-y-2 px-4 pt-2.5 pb-1.5">
      {isNew && (
        <Field
          title="Name"
          value={name}
          hint={suggestedName(target)}
          onChange={(text) => edit({ name: text })}
        />
      )}
      {dialect === 'argo' ? (
        <Field
          title="Group/Kind, with * for any"
          value={argoKeyOf(target)}
          hint="*.example.com/*"
          onChange={(key) => edit({ target: argoTargetOf(key) })}
        />
      ) : (
        <>
          <Field
            title="API version"
            value={target.apiVersion}
            hint="example.com/v1"
            onChange={(apiVersion) => edit({ target: { ...target, apiVersion } })}
          />
          <Field
            title="Kind"
            value={target.kind}
            hint="Widget"
            onChange={(kind) => edit({ target: { ...target, kind } })}
          />
        </>
      )}
      <div className="-ml-2 flex">
        <TargetPicker onPick={(picked) => edit({ target: picked })} />
      </div>
      <div className="ml-auto flex items-center gap-4">
        {dialect === 'argo' && (
          <label
            title="Argo CD’s useOpenLibs: the script gets string and math"
            className="flex items-center gap-2 text-muted"
          >
            <input
              type="checkbox"
              checked={openLibs}
              onChange={(event) => edit({ openLibs: event.target.checked })}
              className="accent-accent focus-visible:outline-offset-1"
            />
            Open libraries
          </label>
        )}
        <Segments label="Kind of script" titles={DIALECTS} value={dialect} onChange={switchTo} />
      </div>
    </div>
  );
}

interface FieldProps {
  title: string;
  value: string;
  hint: string;
  onChange: (text: string) => void;
}

function Field({ title, value, hint, onChange }: FieldProps) {
  return (
    <label className="flex max-w-64 min-w-36 flex-1 flex-col gap-1">
      <span className="text-xs text-muted">{title}</span>
      <input
        value={value}
        placeholder={hint}
        spellCheck={false}
        autoComplete="off"
        onChange={({ target }) => onChange(target.value)}
        className="field"
      />
    </label>
  );
}
