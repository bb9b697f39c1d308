import { type ReactNode, Suspense } from 'react';
import { Button } from '@/components/ui/button';
import { YamlEditor } from './editors';
import type { ExtraInput } from './use-extra-input';

export function ExtraPane({ extra }: { extra: ExtraInput }): ReactNode {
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
