import { EyeOff, Scissors } from 'lucide-react';
import Link from 'next/link';
import { lazy, type ReactNode, Suspense } from 'react';
import { YamlView } from '@/components/editor/lazy';
import { objectHref } from '@/components/fleet/links';
import { useScope } from '@/components/fleet/use-scope';
import { IconButton } from '@/components/ui/button';
import { countOf } from '@/components/ui/format';
import { Notice } from '@/components/ui/notice';
import { Loading } from '@/components/ui/state-message';
import type { ComparedPair, ComparedSide, Comparison } from '@/lib/api/features/compare';
import { ORDER_STEP } from '@/lib/kube/diff/leaf-changes';
import type { FleetObject } from './links';
import { MakeAlike } from './make-alike';
import { variantName } from './variant-list';

const SideBySide = lazy(() => import('./side-by-side'));

interface Props {
  object: FleetObject;
  comparison: Comparison;
  pair: ComparedPair;
  ignored: string[];
  onIgnore: (path: string) => void;
}

/** Two variants: the fields that differ, and then both in full. */
export function PairView({ object, comparison, pair, ignored, onIgnore }: Props): ReactNode {
  const [scope] = useScope();
  const { left, right } = pair;
  const isOne = left.variant === right.variant;

  function heading({ variant }: ComparedSide) {
    const [cluster = '', ...others] = comparison.variants[variant]?.clusters ?? [];
    return (
      <p className="min-w-0 flex-1 truncate px-4 leading-8 text-muted">
        <span className="font-medium text-ink">{variantName(variant)}</span>, as in{' '}
        <Link
          href={objectHref(comparison.kind, { ...object, cluster }, scope)}
          prefetch={false}
          className="link underline"
        >
          {cluster}
        </Link>
        {others.length > 0 && ` and ${countOf(others.length, 'other')}`}
      </p>
    );
  }

  return (
    <section aria-label="Differences" className="flex min-h-0 min-w-0 flex-1 flex-col">
      <MakeAlike object={object} comparison={comparison} pair={pair} ignore={ignored} />
      {!isOne && <Differences pair={pair} onIgnore={onIgnore} />}
      {(left.isCut || right.isCut) && (
        <Notice icon={Scissors}>Only the start of the text is shown. All of it is compared.</Notice>
      )}
      <div className="flex shrink-0 divide-x border-b bg-panel">
        {heading(left)}
        {!isOne && heading(right)}
      </div>
      <Suspense fallback={<Loading title="Loading" />}>
        {isOne ? <YamlView text={left.yaml} /> : <SideBySide left={left.yaml} right={right.yaml} />}
      </Suspense>
    </section>
  );
}

function Differences({ pair, onIgnore }: Pick<Props, 'pair' | 'onIgnore'>) {
  const { differing, differences, left, right } = pair;
  const valueCell = (text: string | null) => (
    <td className="py-1.5 pr-4">{text ?? <span className="font-sans text-faint">not set</span>}</td>
  );
  return (
    <div className="max-h-2/5 shrink-0 overflow-y-auto border-b">
      <table aria-label="Fields that differ" className="w-full table-fixed text-xs">
        <thead className="table-head">
          <tr className="h-8 *:font-medium">
            <th className="w-2/5 px-4">
              {differing > differences.length && `The first ${differences.length} of `}
              {countOf(differing, 'field')}
            </th>
            <th>{variantName(left.variant)}</th>
            <th>{variantName(right.variant)}</th>
            <td className="w-10" />
          </tr>
        </thead>
        <tbody className="font-mono wrap-anywhere">
          {differences.map(({ path, before, after }, index) => (
            <tr key={index} className="border-t border-line-soft first:border-0">
              <td className="px-4 py-1.5 text-muted">{path}</td>
              {valueCell(before)}
              {valueCell(after)}
              <td>
                {!path.includes(ORDER_STEP) && (
                  <IconButton
                    icon={EyeOff}
                    label={`Ignore ${path}`}
                    onClick={() => onIgnore(path)}
                  />
                )}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
