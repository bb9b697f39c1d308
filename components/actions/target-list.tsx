import { CircleX, LoaderCircle } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import { useFleet } from '@/components/data/use-stream';
import { ClusterName } from '@/components/fleet/cluster-name';
import { useKinds } from '@/components/fleet/kinds';
import { Button } from '@/components/ui/button';
import { countOf, formatCount } from '@/components/ui/format';
import { Tag } from '@/components/ui/tag';
import { groupByKey } from '@/lib/kube/group-by';
import { compareText } from '@/lib/kube/text';
import type { Line } from './lines';
import { STATE_LOOKS } from './state-badge';
import { type SharedDiff, TargetLine } from './target-line';
import type { ActionFlow } from './use-action-flow';
import { WaveStatus } from './wave-status';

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
  const warned = lines.filter(
    ({ state, warnings }) => ['ready', 'unchanged'].includes(state) && warnings.length > 0,
  );
  const caution =
    warned.length > 0 ? ` See the warnings for ${countOf(warned.length, 'object')}.` : '';
  const unhealthy = lines.filter(({ isUnhealthy }) => isUnhealthy).length;
  const reminder =
    unhealthy > 0 ? ` The last run halted at ${countOf(unhealthy, 'unhealthy object')}.` : '';
  return {
    setup: `${countOf(lines.length, 'target')}.`,
    checking: 'Asking each cluster for a dry run.',
    revising: 'Asking each cluster for another dry run.',
    review: `Dry run: ${countsByState(lines)}.${reminder}${caution}`,
    running: `Writing, cluster by cluster: ${countsByState(lines)}.`,
    ended: `Result: ${countsByState(lines)}.`,
  }[phase];
}

/** Says at which wave a run that has ended halted, and why. Undefined if none did. */
function haltOf(waves: ActionFlow['waves'] = []): string | undefined {
  const halted = waves.find(({ progress }) => progress?.state === 'halted')?.progress;
  return halted && `Halted at wave ${halted.index + 1} of ${waves.length}. ${halted.message}`;
}

/** So many lines are drawn at first, shared out among the clusters. As many again may have a problem, or a warning. */
const FIRST_LINES = 200;

const hasProblem = ({ state, isUnhealthy = false }: Line): boolean =>
  isUnhealthy || ['failed', 'conflict', 'unknown', 'draining'].includes(state);

function sharedDiffs(lines: Line[], texts: string[] = []): Map<number | undefined, SharedDiff> {
  const open = lines.filter(
    ({ state, diff }) => diff !== undefined && ['ready', 'conflict'].includes(state),
  );
  return new Map(
    [...groupByKey(open, ({ diff }) => diff!)].map(([index, own]) => [
      index,
      { text: texts[index]!, clusters: own.map(({ target }) => target.cluster) },
    ]),
  );
}

/** Lists the targets by cluster, in the order in which they are written. */
export function TargetList({ flow }: { flow: ActionFlow }): ReactNode {
  const { lines, phase, waves, action } = flow;
  const isInReview = phase === 'review' || phase === 'revising';
  const onRevise = phase === 'review' && action?.type === 'undo' ? flow.revise : undefined;
  const fleet = useFleet();
  const kinds = useKinds();
  const diffs = useMemo(() => sharedDiffs(lines, flow.diffs), [lines, flow.diffs]);
  const [budget, setBudget] = useState(FIRST_LINES);
  const waveOf = (cluster: string) =>
    waves?.findIndex(({ clusters }) => clusters.includes(cluster)) ?? 0;
  const byCluster = [...groupByKey(lines, ({ target }) => target.cluster)].sort(
    ([left], [right]) => waveOf(left) - waveOf(right) || compareText(left, right),
  );
  const halt = phase === 'ended' ? haltOf(waves) : undefined;
  const share = Math.ceil(budget / byCluster.length);
  const kindNameOf = ({ target: { kind } }: Line) =>
    action?.type === 'apply' ? (kinds.find(({ id }) => id === kind)?.kind ?? kind) : undefined;

  return (
    <>
      <p role="status" className="flex shrink-0 items-center gap-2 px-4 py-2 font-medium">
        {['checking', 'revising', 'running'].includes(phase) && (
          <LoaderCircle className="animate-spin text-muted" />
        )}
        {halt && <CircleX className="mt-[3px] self-start text-bad" />}
        <span className="min-w-0 wrap-anywhere">
          {halt && <span className="block text-bad">{halt} </span>}
          {headline({ lines, phase })}
        </span>
      </p>
      {waves && <WaveStatus waves={waves} hasEnded={phase !== 'running'} />}
      <div
        role="group"
        aria-label="Targets"
        tabIndex={0}
        className="min-h-0 flex-1 overflow-y-auto"
      >
        {byCluster.map(([cluster, own]) => {
          const warned = own.filter(({ warnings }) => warnings.length > 0);
          const troubled = own.filter(hasProblem);
          const urgent = new Set([troubled, warned].flatMap((some) => some.slice(0, share)));
          const shown = own.filter((line, at) => at < share || urgent.has(line));
          return (
            <section key={cluster} aria-label={cluster}>
              <h3 className="sticky top-0 z-10 flex h-8 items-center gap-2 border-y bg-panel px-4 font-medium">
                <ClusterName name={cluster} />
                {fleet?.items.find(({ name }) => name === cluster)?.protected && (
                  <Tag>protected</Tag>
                )}
              </h3>
              <ul className="divide-y divide-line-soft">
                {shown.map((line) => (
                  <TargetLine
                    key={line.key}
                    line={line}
                    diff={diffs.get(line.diff)}
                    kindName={kindNameOf(line)}
                    isInReview={isInReview}
                    hidesMessage={
                      halt !== undefined && line.state === 'skipped' && !line.staysCordoned
                    }
                    onRevise={onRevise}
                  />
                ))}
              </ul>
              {shown.length < own.length && (
                <p className="flex items-center gap-2 border-t border-line-soft py-1.5 pr-4 pl-7.5 text-muted">
                  {formatCount(shown.length)} of {countOf(own.length, 'object')} are shown.
                  <Button onClick={() => setBudget(3 * budget)}>Show more</Button>
                </p>
              )}
            </section>
          );
        })}
      </div>
    </>
  );
}
