import { LoaderCircle } from 'lucide-react';
import type { ReactNode } from 'react';
import { useFleet } from '@/components/data/use-stream';
import { ClusterName } from '@/components/fleet/cluster-name';
import { countOf, formatCount } from '@/components/ui/format';
import { Tag } from '@/components/ui/tag';
import { compareText } from '@/lib/kube/text';
import { type Line, targetKey } from './lines';
import { STATE_LOOKS } from './state-badge';
import { TargetLine } from './target-line';
import type { ActionFlow } from './use-action-flow';

type Progress = Pick<ActionFlow, 'lines' | 'phase'>;

function countsByState(lines: Line[]): string {
  return Object.entries(STATE_LOOKS)
    .map(
      ([state, [title]]) => [lines.filter((line) => line.state === state).length, title] as const,
    )
    .filter(([count]) => count > 0)
    .map(([count, title]) => `${formatCount(count)} ${title.toLowerCase()}`)
    .join(', ');
}

function headline({ lines, phase }: Progress): string {
  const warned = lines.filter(({ state, warnings }) => state === 'ready' && warnings.length > 0);
  const caution =
    warned.length > 0 ? ` See the warnings for ${countOf(warned.length, 'object')}.` : '';
  return {
    setup: `${countOf(lines.length, 'target')}.`,
    checking: 'Asking each cluster for a dry run.',
    revising: 'Asking each cluster for a dry run of that revision.',
    review: `Dry run: ${countsByState(lines)}.${caution}`,
    running: `Writing, cluster by cluster: ${countsByState(lines)}.`,
    ended: `Result: ${countsByState(lines)}.`,
  }[phase];
}

/** Lists the targets by cluster, in the order in which they are written. */
export function TargetList({ flow }: { flow: ActionFlow }): ReactNode {
  const { lines, phase } = flow;
  const isInReview = phase === 'review' || phase === 'revising';
  const onRevise = phase === 'review' ? flow.revise : undefined;
  const fleet = useFleet();
  const clusters = [...new Set(lines.map(({ target }) => target.cluster))].sort(compareText);
  return (
    <>
      <p role="status" className="flex shrink-0 items-center gap-2 px-4 py-2 font-medium">
        {['checking', 'revising', 'running'].includes(phase) && (
          <LoaderCircle className="animate-spin text-muted" />
        )}
        {headline({ lines, phase })}
      </p>
      <div
        role="group"
        aria-label="Targets"
        tabIndex={0}
        className="min-h-0 flex-1 overflow-y-auto"
      >
        {clusters.map((cluster) => (
          <section key={cluster} aria-label={cluster}>
            <h3 className="sticky top-0 z-10 flex h-8 items-center gap-2 border-y bg-panel px-4 font-medium">
              <ClusterName name={cluster} />
              {fleet?.items.find(({ name }) => name === cluster)?.protected && <Tag>protected</Tag>}
            </h3>
            <ul className="divide-y divide-line-soft">
              {lines
                .filter(({ target }) => target.cluster === cluster)
                .map((line) => (
                  <TargetLine
                    key={targetKey(line.target)}
                    line={line}
                    isInReview={isInReview}
                    onRevise={onRevise}
                  />
                ))}
            </ul>
          </section>
        ))}
      </div>
    </>
  );
}
