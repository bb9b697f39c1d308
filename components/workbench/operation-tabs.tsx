import { Tabs } from 'radix-ui';
import { Suspense, useState, type ReactNode } from 'react';
import { YamlEditor } from '@/components/editor/lazy';
import { belongsTo } from '@/components/interpreters/draft';
import { PURPOSE_ORDER, PURPOSE_TEXTS } from '@/components/interpreters/purposes';
import { Button } from '@/components/ui/button';
import type { KindInfo } from '@/lib/api/features/fleet';
import type { Purpose } from '@/lib/api/features/interpreter-operations';
import { SamplePane } from './sample/sample-pane';
import { useExtraInput, type ExtraInput } from './sample/use-extra-input';
import type { Sample } from './sample/use-sample';
import { ScriptPane } from './script/script-pane';
import type { DraftState } from './use-draft';
import { useOperation } from './use-workbench-url';

interface Props extends Pick<DraftState, 'draft' | 'edit'> {
  kinds: KindInfo[];
  sample: Sample;
}

export function OperationTabs({ draft: { rule, dialect }, edit, kinds, sample }: Props): ReactNode {
  const { scripts, openLibs } = rule;
  const purposes = PURPOSE_ORDER.filter((one) => belongsTo(dialect, one));
  const [inUrl, setInUrl] = useOperation();
  // Chosen once, so that emptying a script does not change the tab.
  const [firstWritten] = useState(() => purposes.find((one) => scripts[one]));
  const purpose =
    [inUrl, firstWritten].find((one) => one && belongsTo(dialect, one)) ??
    (dialect === 'argo' ? 'ArgoHealth' : 'InterpretHealth');
  const extra = useExtraInput(purpose, sample);

  return (
    <Tabs.Root
      value={purpose}
      onValueChange={(next) => setInUrl(next as Purpose)}
      className="flex min-h-0 flex-1 flex-col"
    >
      <Tabs.List aria-label="Operations" className="flex shrink-0 flex-wrap border-b px-2">
        {purposes.map((one) => (
          <Tabs.Trigger key={one} value={one} className="tab">
            {PURPOSE_TEXTS[one].title}
            {scripts[one]?.trim() && (
              <span
                role="img"
                aria-label="has a script"
                className="size-1.5 rounded-full bg-accent"
              />
            )}
          </Tabs.Trigger>
        ))}
      </Tabs.List>
      <Tabs.Content
        value={purpose}
        tabIndex={-1}
        className="flex min-h-0 flex-1 outline-none max-md:flex-col max-md:overflow-y-auto"
      >
        <div className="flex min-w-0 flex-col max-md:h-[28rem] max-md:shrink-0 md:flex-1">
          <ScriptPane
            key={purpose}
            purpose={purpose}
            openLibs={openLibs}
            sample={sample}
            extra={extra}
            script={scripts[purpose] ?? ''}
            onChange={(script) => edit({ scripts: { ...scripts, [purpose]: script } })}
          />
        </div>
        <div className="flex shrink-0 flex-col max-md:h-96 max-md:border-t md:w-[42%] md:border-l">
          <SamplePane kinds={kinds} sample={sample} />
          {extra && <ExtraPane extra={extra} />}
        </div>
      </Tabs.Content>
    </Tabs.Root>
  );
}

function ExtraPane({ extra }: { extra: ExtraInput }): ReactNode {
  const { title, text, setText, isEdited, parameters } = extra;
  if (parameters.replicas !== undefined) {
    return (
      <label className="flex h-11 shrink-0 items-center justify-between border-t bg-panel pr-2 pl-4 font-medium">
        {title}
        <input
          type="number"
          min={0}
          value={text}
          onChange={({ target }) => setText(target.value)}
          className="field w-24 font-normal tabular-nums"
        />
      </label>
    );
  }
  return (
    <section className="flex h-2/5 shrink-0 flex-col border-t">
      <div className="flex h-9 shrink-0 items-center justify-between border-b bg-panel pr-2 pl-4">
        <h2 className="truncate font-medium">{title}</h2>
        {isEdited && (
          <Button variant="ghost" onClick={() => setText(null)}>
            Reset
          </Button>
        )}
      </div>
      <Suspense>
        <YamlEditor key={title} label={title} text={text} onChange={setText} />
      </Suspense>
    </section>
  );
}
