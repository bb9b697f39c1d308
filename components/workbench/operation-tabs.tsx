import { Tabs } from 'radix-ui';
import { type ReactNode, useState } from 'react';
import { belongsTo } from '@/components/interpreters/draft';
import { PURPOSE_ORDER, PURPOSE_TEXTS } from '@/components/interpreters/purposes';
import type { KindInfo } from '@/lib/api/features/fleet';
import type { Purpose } from '@/lib/api/features/interpreter-operations';
import { ExtraPane } from './extra-pane';
import { SamplePane } from './sample-pane';
import { ScriptPane } from './script-pane';
import type { DraftState } from './use-draft';
import { useExtraInput } from './use-extra-input';
import type { Sample } from './use-sample';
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
