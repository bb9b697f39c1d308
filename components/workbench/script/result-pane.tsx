import clsx from 'clsx';
import { CircleX, LoaderCircle } from 'lucide-react';
import { type ReactNode, Suspense } from 'react';
import { DiffView } from '@/components/editor/lazy';
import { HealthBadge } from '@/components/fleet/health';
import { Button } from '@/components/ui/button';
import { formatMilliseconds } from '@/components/ui/format';
import { documentsIn, objectText } from '@/components/workbench/sample/object-text';
import type { Purpose } from '@/lib/api/features/interpreter-operations';
import type { TrialState } from './use-trial';

const GIVES_OBJECT: Purpose[] = ['Retain', 'ReviseReplica', 'AggregateStatus'];
const TEXT = 'font-mono text-xs leading-[19px] wrap-anywhere whitespace-pre-wrap';

export function ResultPane({
  state,
  hasScript,
}: {
  state: TrialState;
  hasScript: boolean;
}): ReactNode {
  const { answer, error, isCurrent, retry } = state;
  const isRunning = hasScript && !isCurrent;
  const printed = hasScript && !error ? (answer?.trial.printed ?? []) : [];

  function content() {
    if (!hasScript) return <Remark>The result appears here as you type.</Remark>;
    if (!error) return answer && <Outcome {...answer} />;
    return (
      <Failure title="The script could not be run" message={error.message}>
        <Button onClick={retry}>Try again</Button>
      </Failure>
    );
  }

  return (
    <section
      aria-label="Result"
      aria-busy={isRunning}
      className="flex h-2/5 shrink-0 flex-col border-t"
    >
      <div className="flex h-9 shrink-0 items-center justify-between border-b bg-panel px-4">
        <h2 className="font-medium">Result</h2>
        <p className="flex items-center gap-1.5 text-xs text-muted tabular-nums">
          {isRunning && <LoaderCircle className="animate-spin" />}
          {isRunning
            ? 'Running'
            : hasScript && answer?.trial.results && formatMilliseconds(answer.trial.milliseconds)}
        </p>
      </div>
      <div
        tabIndex={0}
        className={clsx('min-h-0 flex-1 overflow-auto', isRunning && 'not-current hatched')}
      >
        <Suspense>{content()}</Suspense>
        {printed.length > 0 && (
          <div className="border-t border-line-soft px-4 py-3">
            <h3 className="mb-1 text-xs font-medium text-faint">Printed</h3>
            <pre className={TEXT}>{printed.join('\n')}</pre>
          </div>
        )}
      </div>
    </section>
  );
}

function Outcome({ trial, asked }: NonNullable<TrialState['answer']>) {
  const { problem, error, health, results } = trial;
  const fault = problem ?? error;
  if (fault) {
    const title = problem ? 'This script would be refused' : 'The script fails on this object';
    return (
      <Failure
        title={title}
        message={fault.line ? `Line ${fault.line}: ${fault.message}` : fault.message}
      />
    );
  }
  if (asked.object === undefined)
    return <Remark>The script compiles. Give it an object to see its result.</Remark>;
  if (health === null)
    return <Remark>The script returns no status, so the row would have no health.</Remark>;
  if (health) {
    return (
      <p role="status" className="flex flex-wrap items-center gap-x-3 px-4 py-3 wrap-anywhere">
        <span className="text-base font-semibold">
          <HealthBadge status={health.status} />
        </span>
        <span className="text-muted">{health.message}</span>
      </p>
    );
  }
  if (!GIVES_OBJECT.includes(asked.operation)) {
    return <pre className={clsx(TEXT, 'px-4 py-3')}>{objectText(results)}</pre>;
  }
  const before = objectText(
    typeof asked.object === 'string' ? documentsIn(asked.object)[0] : asked.object,
  );
  const after = objectText(Object.values(results ?? {})[0]);
  if (before === after) return <Remark>The script returns the object unchanged.</Remark>;
  return <DiffView label="Changes to the object" before={before} after={after} />;
}

function Remark({ children }: { children: ReactNode }) {
  return <p className="px-4 py-3 text-muted">{children}</p>;
}

function Failure({
  title,
  message,
  children,
}: {
  title: string;
  message: string;
  children?: ReactNode;
}) {
  return (
    <div role="status" className="flex flex-col items-start gap-1.5 px-4 py-3">
      <p className="flex items-center gap-1.5 font-medium text-bad">
        <CircleX />
        {title}
      </p>
      <p className={TEXT}>{message}</p>
      {children}
    </div>
  );
}
