import { CircleCheck, CircleHelp, Lock } from 'lucide-react';
import { parseAsBoolean, useQueryState } from 'nuqs';
import type { ReactNode } from 'react';
import { useActionDialog } from '@/components/actions/use-action-dialog';
import { isFirstSync, notLiveClusters } from '@/components/fleet/coverage';
import { MyAccessLink } from '@/components/fleet/permissions-notice';
import { inAnsweringShards, shardCaveat } from '@/components/fleet/shard-notice';
import { Button } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { countOf } from '@/components/ui/format';
import { Pager } from '@/components/ui/pager';
import { Loading, StateMessage } from '@/components/ui/state-message';
import { VirtualLines } from '@/components/ui/virtual-lines';
import { isCurrent } from '@/lib/api/coverage';
import type { Overview } from '@/lib/api/features/overview';
import { FEW_PROBLEMS, PROBLEMS_PER_PAGE } from '@/lib/api/values/overview';
import { ProblemLine } from './problem-line';

interface Props {
  overview: Overview;
  onPage: (offset: number) => void;
}

export function ProblemList({ overview, onPage }: Props): ReactNode {
  const { problems, total, offset, coverage } = overview;
  const [showsMuted, setShowsMuted] = useQueryState('muted', parseAsBoolean.withDefault(false));
  const muted = problems.filter(({ mutedUntil }) => mutedUntil).length;
  const shown = problems.filter(({ mutedUntil }) => showsMuted || !mutedUntil);
  const notLive = notLiveClusters(coverage);
  const { canWrite, start } = useActionDialog();
  const order = total > FEW_PROBLEMS ? 'nodes first, then the newest' : 'newest first';
  const aside = (
    <span className="flex items-center gap-2">
      {total > 0 && `${countOf(total, 'problem')}, ${order}`}
      {muted > 0 && (
        <Button
          variant="ghost"
          aria-pressed={showsMuted}
          onClick={() => setShowsMuted(!showsMuted)}
        >
          {muted} muted
        </Button>
      )}
    </span>
  );
  return (
    <Card title="What is broken" aside={aside}>
      {shown.length > 0 ? (
        <VirtualLines
          as="ul"
          items={shown}
          keyOf={({ id }) => id}
          lineHeight={78}
          className="relative max-h-[44rem] divide-y divide-line-soft overflow-y-auto"
        >
          {(problem, line) => (
            <ProblemLine
              problem={problem}
              line={line}
              notLive={notLive}
              onUndo={canWrite ? (targets) => start('undo', targets) : undefined}
            />
          )}
        </VirtualLines>
      ) : (
        <NothingBroken overview={overview} muted={muted} />
      )}
      <Pager offset={offset} size={PROBLEMS_PER_PAGE} total={total} onChange={onPage} />
    </Card>
  );
}

function NothingBroken({ overview: { coverage }, muted }: { overview: Overview; muted: number }) {
  if (isFirstSync(coverage)) return <Loading title="Reading the clusters" />;
  const title = muted > 0 ? 'Nothing else is broken' : 'Nothing is broken';
  if (shardCaveat(coverage)) {
    return (
      <StateMessage icon={CircleHelp} title={title + inAnsweringShards(coverage)}>
        The other shards did not answer, so there may be problems that are not shown.
      </StateMessage>
    );
  }
  if (coverage.complete) return <StateMessage icon={CircleCheck} title={title} />;
  if (coverage.clusters.some(({ cutByRights }) => cutByRights)) {
    const seesSome = coverage.clusters.some(({ state }) => isCurrent(state));
    return (
      <StateMessage
        icon={Lock}
        title={seesSome ? `${title} in what you may see` : 'You may see nothing here'}
        actions={<MyAccessLink />}
      >
        Your permissions do not cover all of these clusters, so there may be problems that are not
        shown.
      </StateMessage>
    );
  }
  return (
    <StateMessage icon={CircleHelp} title={`${title} in the data that could be read`}>
      Not everything in these clusters could be read, so there may be problems that are not shown.
    </StateMessage>
  );
}
