import clsx from 'clsx';
import { useState, type ReactNode } from 'react';
import { ClusterName } from '@/components/fleet/cluster-name';
import { countOf } from '@/components/ui/format';
import { type Coverage, isAccountedFor, isCurrent } from '@/lib/api/coverage';
import type { Comparison, Variant } from '@/lib/api/features/compare';

type Sides = Partial<Record<'left' | 'right', string>>;

interface Props {
  comparison: Comparison;
  onChoose: (sides: Sides) => void;
}

const LETTERS = 'ABCDEFGHIJKLMNOPQRSTUVWXYZ';

export const variantName = (index: number): string => `Variant ${LETTERS[index] ?? index + 1}`;

/**
 * Lists the rarest variants first, then the clusters that lack the object, then the most common
 * variant.
 */
export function VariantList({ comparison, onChoose }: Props): ReactNode {
  const { variants, absent, unread, coverage } = comparison;
  const [commonest, ...odd] = variants.map((variant, index) => (
    <Card key={index} comparison={comparison} onChoose={onChoose} variant={variant} index={index} />
  ));
  const lacking = (title: string, names: string[]) =>
    names.length > 0 && (
      <li className="rounded-lg border border-dashed border-line-strong px-3 py-2">
        <h2 className="font-medium">
          {title} {countOf(names.length, 'cluster')}
        </h2>
        <ClusterTags names={names} coverage={coverage} />
      </li>
    );
  return (
    <ul
      aria-label="Variants"
      className="flex shrink-0 flex-col gap-2 overflow-y-auto bg-panel p-3 @max-3xl:max-h-56 @max-3xl:border-b @3xl:w-80 @3xl:border-r"
    >
      {odd.reverse()}
      {lacking('Absent from', absent)}
      {lacking('Not known in', unread)}
      {commonest}
    </ul>
  );
}

function Card({
  comparison,
  onChoose,
  variant,
  index,
}: Props & { variant: Variant; index: number }) {
  const { pair, variants, coverage } = comparison;
  const { clusters, differing, differences } = variant;
  const hasChoice = variants.length > 1;
  const isShown = (side: keyof Sides) => pair?.[side].variant === index;
  /** Choosing the variant that the other side shows swaps the two sides. */
  const choose = (side: keyof Sides) => {
    const other = side === 'left' ? 'right' : 'left';
    const beside = pair?.[isShown(other) ? side : other].variant ?? 0;
    onChoose({ [side]: clusters[0], [other]: variants[beside]?.clusters[0] });
  };
  return (
    <li
      className={clsx(
        'rounded-lg border bg-canvas px-3 py-2',
        hasChoice && isShown('right') && 'border-accent',
      )}
    >
      <div className="flex items-center gap-1">
        <h2 className="flex-1 font-medium">
          {hasChoice ? variantName(index) : 'Identical'}{' '}
          <span className="font-normal text-muted">in {countOf(clusters.length, 'cluster')}</span>
        </h2>
        {hasChoice &&
          (['left', 'right'] as const).map((side) => (
            <button
              key={side}
              type="button"
              aria-label={`Show ${variantName(index)} on the ${side}`}
              aria-pressed={isShown(side)}
              onClick={() => choose(side)}
              className="h-6 rounded px-1.5 text-xs text-muted capitalize hover:bg-hover aria-pressed:bg-accent-soft aria-pressed:text-accent"
            >
              {side}
            </button>
          ))}
      </div>
      <ClusterTags names={clusters} coverage={coverage} />
      {Boolean(differing) && (
        <div className="mt-2 border-t border-line-soft pt-1.5 text-xs text-muted">
          Differs from {variantName(0)} in {countOf(differing ?? 0, 'field')}
          {differences.map(({ path }) => (
            <code key={path} dir="rtl" title={path} className="block truncate text-left text-ink">
              <bdi dir="ltr">{path}</bdi>
            </code>
          ))}
        </div>
      )}
    </li>
  );
}

const FOLDED = 8;

/** Lists cluster names, and adds the state of any cluster whose data may be out of date. */
function ClusterTags({ names, coverage }: { names: string[]; coverage: Coverage }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const doubtful = coverage.clusters.filter(
    ({ state }) => state === 'paused' || !(isCurrent(state) || isAccountedFor(state)),
  );
  const doubts = new Map(doubtful.map(({ name, state }) => [name, state]));
  const ordered = names.toSorted((a, b) => Number(doubts.has(b)) - Number(doubts.has(a)));
  const shown = isOpen ? ordered : ordered.slice(0, FOLDED);
  return (
    <ul className="mt-1.5 flex flex-wrap gap-x-3 gap-y-0.5">
      {shown.map((name) => (
        <li key={name} className={clsx('flex min-w-0 gap-1', doubts.has(name) && 'text-faint')}>
          <ClusterName name={name} className="gap-1.5!" />
          {doubts.has(name) && <span className="shrink-0">({doubts.get(name)})</span>}
        </li>
      ))}
      {names.length > FOLDED && (
        <li>
          <button type="button" onClick={() => setOpen(!isOpen)} className="link relative">
            {isOpen ? 'Fewer' : `${names.length - FOLDED} more`}
          </button>
        </li>
      )}
    </ul>
  );
}
