import { FileCode, Trash2 } from 'lucide-react';
import { lazy, type ReactNode, Suspense, useState } from 'react';
import { PURPOSE_TEXTS } from '@/components/interpreters/purposes';
import { Button, IconButton } from '@/components/ui/button';
import { Loading } from '@/components/ui/state-message';
import type { ExtraInput } from '@/components/workbench/sample/use-extra-input';
import type { Sample } from '@/components/workbench/sample/use-sample';
import type { Purpose } from '@/lib/api/features/interpreter-operations';
import { ResultPane } from './result-pane';
import { STARTERS } from './starters';
import { useTrial } from './use-trial';

const LuaEditor = lazy(() => import('./lua-editor'));

interface Props {
  purpose: Purpose;
  script: string;
  openLibs: boolean | undefined;
  sample: Sample;
  extra: ExtraInput | null;
  onChange: (script: string) => void;
}

/** One script and its result. Give it a new key for each operation. */
export function ScriptPane({
  purpose,
  script,
  openLibs,
  sample,
  extra,
  onChange,
}: Props): ReactNode {
  const { title, hint } = PURPOSE_TEXTS[purpose];
  const [isRemoving, setRemoving] = useState(false);
  const inputs = sample.input && { object: sample.input, ...extra?.parameters };
  const state = useTrial({ operation: purpose, script, openLibs, ...inputs });
  const trial = state.isCurrent ? state.answer?.trial : undefined;

  function remove(): void {
    setRemoving(false);
    onChange('');
  }

  return (
    <>
      <div className="flex h-10 shrink-0 items-center gap-2 border-b pr-2 pl-4">
        <p title={hint} className="flex-1 truncate text-muted">
          {purpose !== 'ArgoHealth' && <span className="mr-2 font-medium text-ink">{purpose}</span>}
          {hint}
        </p>
        {script && !isRemoving && (
          <IconButton icon={Trash2} label="Remove this script" onClick={() => setRemoving(true)} />
        )}
        {script && isRemoving && (
          <>
            <Button variant="danger" onClick={remove}>
              Remove the script
            </Button>
            <Button autoFocus onClick={() => setRemoving(false)}>
              Keep it
            </Button>
          </>
        )}
      </div>
      <div className="relative flex min-h-0 flex-1 flex-col">
        <Suspense fallback={<Loading title="Loading the editor" />}>
          <LuaEditor
            label={`${title} script`}
            text={script}
            onChange={onChange}
            problem={trial?.problem ?? trial?.error}
            getCall={() => ({ purpose, values: [sample.value, extra?.getValue()] })}
          />
          {!script && (
            <div className="pointer-events-none absolute inset-0 flex flex-col items-center justify-center gap-3 px-12 text-center text-muted">
              This rule has no script for {title}. Type one, or begin with an example.
              <Button
                className="pointer-events-auto text-ink"
                onClick={() => onChange(STARTERS[purpose])}
              >
                <FileCode />
                Use the starter script
              </Button>
            </div>
          )}
        </Suspense>
      </div>
      <ResultPane state={state} hasScript={script.trim() !== ''} />
    </>
  );
}
