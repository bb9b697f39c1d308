import clsx from 'clsx';
import { Ban, Equal, type LucideIcon, Plus, RefreshCw, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { countOf, formatCount } from '@/components/ui/format';
import type { ImportItem, ImportReport } from '@/lib/api/features/interpreters';
import { OperationTags } from './operation-tags';
import { TargetName } from './target-name';

interface Look {
  icon: LucideIcon;
  tone: string;
  planned: string;
  done: string;
}

/** The report lists the actions in this order, with those that need review first. */
const LOOKS: Record<ImportItem['action'], Look> = {
  refuse: { icon: Ban, tone: 'text-bad', planned: 'Refuse', done: 'Refused' },
  replace: { icon: RefreshCw, tone: 'text-accent', planned: 'Replace', done: 'Replaced' },
  add: { icon: Plus, tone: 'text-accent', planned: 'Add', done: 'Added' },
  unchanged: { icon: Equal, tone: 'text-muted', planned: 'Unchanged', done: 'Unchanged' },
};

export function ImportReportView({
  report: { items, written },
}: {
  report: ImportReport;
}): ReactNode {
  const groups = Object.entries(LOOKS)
    .map(([action, look]) => ({
      ...look,
      word: written ? look.done : look.planned,
      entries: items
        .filter((item) => item.action === action)
        .sort((one, other) => Number(!one.warnings) - Number(!other.warnings)),
    }))
    .filter(({ entries }) => entries.length > 0);
  const counts = groups.map(({ word, entries }) => `${word} ${formatCount(entries.length)}`);
  const warned = items.filter(({ warnings }) => warnings).length;

  return (
    <>
      <p role="status" className="shrink-0 border-b px-4 py-2.5">
        <strong className="mr-1 font-semibold">
          {written ? 'The import is done.' : 'Nothing is written yet.'}
        </strong>{' '}
        <span className="text-muted">{counts.join(' · ') || 'No rule was found there.'}</span>
        {warned > 0 && (
          <span className="ml-2">See the warnings for {countOf(warned, 'rule')}.</span>
        )}
      </p>
      <ul tabIndex={0} aria-label="Rules found" className="min-h-0 divide-y overflow-auto">
        {groups.flatMap(({ icon: Icon, tone, word, entries }) =>
          entries.map(({ name, from, reason, warnings, target, operations }, index) => (
            <li
              key={`${word} ${index}`}
              className="flex items-start gap-x-3 px-4 py-2 max-sm:flex-col"
            >
              <span className={clsx('flex w-24 shrink-0 items-center gap-1.5 font-medium', tone)}>
                <Icon />
                {word}
              </span>
              <div className="min-w-0 flex-1 wrap-anywhere">
                <p className="font-medium">{name || from}</p>
                {name && <p className="text-xs text-faint">{from}</p>}
                {reason && <p className="text-muted">{reason}</p>}
                {warnings?.map((warning) => (
                  <p key={warning} className="mt-1 flex gap-2 rounded-md bg-warn-soft px-2 py-1">
                    <TriangleAlert className="mt-[3px] text-warn" />
                    {warning}
                  </p>
                ))}
              </div>
              {target && (
                <div className="flex shrink-0 flex-col gap-0.5 sm:w-2/5">
                  <TargetName target={target} />
                  <OperationTags operations={operations ?? []} />
                </div>
              )}
            </li>
          )),
        )}
      </ul>
    </>
  );
}
