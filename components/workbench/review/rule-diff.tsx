import { type ReactNode, Suspense } from 'react';
import { DiffView } from '@/components/editor/lazy';
import { PURPOSE_ORDER, PURPOSE_TEXTS } from '@/components/interpreters/purposes';
import type { Rule } from '@/lib/api/features/rule';

function settingsOf(rule: Rule | null): string {
  if (!rule) return '';
  const { target, openLibs, bundled } = rule;
  const flags = `${openLibs ? 'open libraries\n' : ''}${bundled ? 'ranks as bundled\n' : ''}`;
  return `apiVersion: ${target.apiVersion}\nkind: ${target.kind}\n${flags}`;
}

/** The parts in which two rules differ. */
export function RuleDiff({
  before,
  after,
}: {
  before: Rule | null;
  after: Rule | null;
}): ReactNode {
  const parts = [
    { title: 'Target', from: settingsOf(before), to: settingsOf(after) },
    ...PURPOSE_ORDER.map((purpose) => ({
      title: PURPOSE_TEXTS[purpose].title,
      from: before?.scripts[purpose] ?? '',
      to: after?.scripts[purpose] ?? '',
    })),
  ].filter(({ from, to }) => from !== to);

  if (parts.length === 0)
    return <p className="text-muted">The target and the scripts are the same.</p>;
  return (
    <div className="flex flex-col gap-3">
      {parts.map(({ title, from, to }) => (
        <div key={title} className="overflow-hidden rounded-lg border bg-canvas">
          <p className="flex h-8 items-center gap-2 border-b bg-panel px-3 font-medium">
            {title}
            <span className="text-xs font-normal text-faint">
              {!from ? 'added' : !to && 'removed'}
            </span>
          </p>
          <Suspense fallback={<p className="p-3 text-muted">Loading…</p>}>
            <DiffView label={`Changes to ${title}`} before={from} after={to} />
          </Suspense>
        </div>
      ))}
    </div>
  );
}
