import { useQuery } from '@tanstack/react-query';
import { ListChecks, RefreshCw, TriangleAlert } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { postJson } from '@/components/data/http';
import { ConfirmForm } from '@/components/dock/panel-parts';
import type { CommandTab, TabProps } from '@/components/dock/tabs';
import { decidingKey } from '@/components/fleet/key-coverage';
import { CoverageNotice } from '@/components/resources/coverage-notice';
import { Button, IconButton } from '@/components/ui/button';
import { countOf, formatCount } from '@/components/ui/format';
import { Notice, ProgressNotice } from '@/components/ui/notice';
import { Popover } from '@/components/ui/popover';
import { Loading, StateMessage } from '@/components/ui/state-message';
import { isSyncing } from '@/lib/api/coverage';
import type { ExecPreview } from '@/lib/api/features/exec';
import { CommandForm, type Command } from './command-form';
import { describeGroups } from './groups';
import { describePods, PodList, ResultGroup } from './result-group';
import { useCommandRun, type Run } from './use-command-run';

const GROUPS_AT_ONCE = 100;

/** Runs one command in many pods. It runs only in those that the tab lists, which are looked up again on request. */
export default function CommandPanel({ tab, visits }: TabProps<CommandTab>): ReactNode {
  const { data, error, refetch, isFetching } = useQuery({
    queryKey: ['exec-pods', tab.pods, visits],
    queryFn: async ({ signal }) =>
      (await (await postJson('/api/exec/preview', tab.pods, signal)).json()) as ExecPreview,
    refetchOnReconnect: false,
    gcTime: 0,
  });
  const preview = error ? undefined : data;
  const { run, start, cancel } = useCommandRun();
  const [confirmed, setConfirmed] = useState('');
  const [waiting, setWaiting] = useState<{ text: string; command: Command }>();
  const { targets = [], confirmation } = preview ?? {};
  // Another set of clusters needs the phrase again, even if it reads the same.
  const clusters = JSON.stringify([...new Set(targets.map(({ cluster }) => cluster))].sort());

  function begin(text: string, command: Command) {
    setWaiting(undefined);
    void start(text, { ...command, targets, confirmation: confirmation?.phrase ?? '' });
  }
  return (
    <>
      <CommandForm
        focusKey={`${visits} ${confirmed}`}
        verb={targets.length > 0 ? `Run in ${countOf(targets.length, 'pod')}` : undefined}
        isRunning={run?.isRunning ?? false}
        onRun={(text, command) =>
          confirmation && confirmed !== clusters
            ? setWaiting({ text, command })
            : begin(text, command)
        }
        onEdit={() => setWaiting(undefined)}
        onCancel={cancel}
      >
        <span className="flex items-center">
          {targets.length > 0 && (
            <Popover
              label="Pods"
              className="w-[36rem]"
              trigger={<Button>{describePods(targets)}</Button>}
            >
              <PodList pods={targets} />
            </Popover>
          )}
          <IconButton
            icon={RefreshCw}
            label="Look for the pods again"
            disabled={isFetching}
            onClick={() => void refetch()}
          />
        </span>
      </CommandForm>
      {waiting && confirmation && (
        <ConfirmForm
          confirmation={confirmation}
          verb={`Run in ${countOf(targets.length, 'pod')}`}
          onConfirm={() => {
            setConfirmed(clusters);
            begin(waiting.text, waiting.command);
          }}
        />
      )}
      {error && (
        <Notice icon={TriangleAlert} tone="warn" role="alert">
          {error.message}
        </Notice>
      )}
      {run ? <Results run={run} /> : !error && <NothingYet preview={preview} />}
      {preview && isSyncing(preview.coverage) && (
        <Notice icon={TriangleAlert} tone="warn" edge="top">
          {decidingKey(preview.coverage)
            ? 'The values that the query needs were still being read'
            : 'Some clusters were still being listed'}
          , so pods may be missing. Look for them again.
        </Notice>
      )}
      {preview && <CoverageNotice coverage={preview.coverage} />}
    </>
  );
}

function NothingYet({ preview }: { preview: ExecPreview | undefined }): ReactNode {
  if (!preview) return <Loading title="Looking for the pods" />;
  if (preview.targets.length === 0)
    return <StateMessage icon={ListChecks} title="No pods were found" />;
  return (
    <p className="min-h-0 flex-1 px-4 py-3 text-muted">
      Pods that give the same output and exit code are shown together.
    </p>
  );
}

function Results({ run }: { run: Run }): ReactNode {
  const { command, total, answered, groups, isRunning, error } = run;
  const [most, setMost] = useState(GROUPS_AT_ONCE);
  const share = `${formatCount(answered)} of ${countOf(total, 'pod')}`;
  return (
    <>
      {error && (
        <Notice icon={TriangleAlert} tone="warn" role="alert">
          {error.message} {answered > 0 && `${countOf(total - answered, 'pod')} gave no result.`}
        </Notice>
      )}
      <div className="flex min-h-0 flex-1 flex-col gap-2 overflow-y-auto px-4 py-2">
        {answered > 0 && (
          <p role="status" className="shrink-0 truncate text-muted">
            <code className="font-mono text-xs text-ink">{command}</code> {describeGroups(groups)}
          </p>
        )}
        <ul aria-label="Results" className="flex flex-col gap-2">
          {groups.slice(0, most).map((group) => (
            <ResultGroup key={group.digest} group={group} />
          ))}
        </ul>
        {groups.length > most && (
          <Button className="self-start" onClick={() => setMost(Infinity)}>
            Show all {formatCount(groups.length)} results
          </Button>
        )}
      </div>
      {isRunning && (
        <ProgressNotice label="Pods that have answered" done={answered} total={total} share={share}>
          {share} have answered.
        </ProgressNotice>
      )}
    </>
  );
}
