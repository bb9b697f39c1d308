import { ChevronRight, CircleMinus, Equal, LoaderCircle, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { HealthIcon } from '@/components/fleet/health';
import { PURPOSE_TEXTS } from '@/components/interpreters/purposes';
import { UncachedNotice } from '@/components/registries/uncached-notice';
import { countOf, formatCount } from '@/components/ui/format';
import { Meter } from '@/components/ui/meter';
import { isAccountedFor } from '@/lib/api/coverage';
import type { Purpose } from '@/lib/api/features/interpreter-operations';
import type { Preview, PreviewRow } from '@/lib/api/features/interpreters';
import { HEALTH_STATUSES } from '@/lib/api/window';
import { PreviewRows } from './preview-rows';
import { isFinished } from './use-preview';

const WORST_FIRST = [...HEALTH_STATUSES, null];

interface Props {
  preview: Preview | undefined;
  onTry: (row: PreviewRow, purpose?: Purpose) => void;
}

export function PreviewReport({ preview, onTry }: Props): ReactNode {
  if (!preview) return <Progress preview={preview} />;
  const { state, total, failures } = preview;
  const changes = preview.changes.toSorted(
    (one, other) => WORST_FIRST.indexOf(one.to) - WORST_FIRST.indexOf(other.to),
  );
  const outOf = (count: number) => `${formatCount(count)} of ${formatCount(total)}`;

  return (
    <>
      {!isFinished(preview) && <Progress preview={preview} />}
      {state === 'done' && changes.length === 0 && (
        <p role="status" className="flex items-center gap-2 text-base font-semibold">
          <Equal className="text-muted" />
          {total > 0
            ? `No health would change in ${countOf(total, 'object')}`
            : preview.kinds.every(({ coverage }) => coverage.complete)
              ? 'The fleet has no object of this target'
              : 'No object of this target could be tried'}
        </p>
      )}
      <PreviewCaveats preview={preview} />
      <UncachedNotice clusters={preview.kinds.flatMap(({ coverage }) => coverage.clusters)} />
      {changes.map(({ to, count, rows }, index) => (
        <Finding
          key={to ?? 'none'}
          open={index === 0}
          icon={to ? <HealthIcon status={to} /> : <CircleMinus className="text-muted" />}
          title={`${outOf(count)} would ${to ? `turn ${to}` : 'have no health'}`}
          detail={rows.length < count ? `The first ${formatCount(rows.length)} are listed.` : ''}
        >
          <PreviewRows rows={rows} onTry={onTry} />
        </Finding>
      ))}
      {failures.map(({ operation, message, line, count, row }, index) => (
        <Finding
          key={`${operation} ${line} ${message}`}
          open={index === 0}
          icon={<TriangleAlert className="text-warn" />}
          title={`${PURPOSE_TEXTS[operation].title} fails on ${outOf(count)}`}
          detail={line ? `Line ${line}: ${message}` : message}
        >
          <PreviewRows rows={[row]} onTry={() => onTry(row, operation)} />
        </Finding>
      ))}
    </>
  );
}

function Progress({ preview }: Pick<Props, 'preview'>) {
  const { state, judged = 0, total = 0 } = preview ?? {};
  const share = `${formatCount(judged)} of ${countOf(total, 'object')} tried`;
  return (
    <div className="flex h-6 shrink-0 items-center gap-2 tabular-nums">
      <LoaderCircle className="animate-spin text-muted" />
      <p className="flex-1">{state === 'running' ? share : 'Loading the fleet’s objects'}</p>
      <Meter
        role="progressbar"
        label="Objects tried"
        value={judged}
        max={total}
        text={share}
        className="w-24 sm:w-56"
      />
    </div>
  );
}

interface FindingProps {
  open: boolean;
  icon: ReactNode;
  title: string;
  detail: string;
  children: ReactNode;
}

function Finding({ open, icon, title, detail, children }: FindingProps) {
  return (
    <details open={open} className="group overflow-hidden rounded-lg border bg-canvas">
      <summary className="flex items-start gap-x-2 max-sm:flex-wrap bg-panel px-3 py-2 *:[svg]:mt-1">
        {icon}
        <span className="text-base font-semibold tabular-nums max-sm:flex-1 sm:shrink-0">
          {title}
        </span>
        <span className="line-clamp-3 max-sm:order-last max-sm:w-full max-sm:empty:hidden sm:flex-1 pt-[3px] pl-1 text-xs wrap-anywhere text-muted">
          {detail}
        </span>
        <ChevronRight className="text-faint group-open:rotate-90" />
      </summary>
      {children}
    </details>
  );
}

const NAMED = 5;

function some(names: string[]): string {
  const more = names.length > NAMED ? ` and ${names.length - NAMED} more` : '';
  return names.slice(0, NAMED).join(', ') + more;
}

function caveatsOf({ state, shadowed, kinds, untriedKinds }: Preview): string[] {
  const gaps = kinds
    .flatMap(({ coverage }) => coverage.clusters)
    .filter((cluster) => !isAccountedFor(cluster.state) && !cluster.unselected)
    .map((cluster) => `${cluster.name} is ${cluster.state}`);
  return [
    state === 'stopped' &&
      'The script hit its time or memory limit three times, so the other objects were not tried. Saved like this, the rule would be suspended.',
    ...shadowed.map(
      ({ operation, by }) =>
        `${PURPOSE_TEXTS[operation].title} would have no effect, because ${by} ranks higher.`,
    ),
    state !== 'syncing' &&
      gaps.length > 0 &&
      `This is not the whole fleet: ${some([...new Set(gaps)])}.`,
    untriedKinds.length > 0 &&
      `The target matches too many kinds to try them all. Left out: ${some(untriedKinds)}.`,
  ].filter((caveat) => caveat !== false);
}

/** Lists the reasons why the real effect of saving may differ from the preview. */
function PreviewCaveats({ preview }: { preview: Preview }): ReactNode {
  return caveatsOf(preview).map((caveat) => (
    <p key={caveat} className="flex gap-2 rounded-lg bg-warn-soft px-3 py-2 wrap-anywhere">
      <TriangleAlert className="mt-[3px] text-warn" />
      {caveat}
    </p>
  ));
}
