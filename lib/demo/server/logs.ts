import { linesOf, type Run } from '@/lib/demo/objects/log-lines';
import type { ContainerStatus, Pod } from '@/lib/kinds/built-in/pod-summary';
import type { Exchange } from './exchange';
import { StatusError } from './status';
import type { View } from './view';
import { storedObject } from './writes';

const FOLLOW_MS = 400;
/** As if older lines had been rotated away. */
const KEPT_LINES = 2000;

type State = ContainerStatus['state'];

function runOf(pod: Pod, status: ContainerStatus, state: State): Run | undefined {
  const { running, terminated } = state ?? {};
  if (!running && !terminated) return undefined;
  const startedAt = (running ?? terminated)?.startedAt ?? pod.metadata?.creationTimestamp ?? '';
  const { finishedAt = startedAt, reason = '', exitCode = 0 } = terminated ?? {};
  return {
    seed: `${pod.metadata?.uid}`,
    container: status.name ?? '',
    image: status.image ?? '',
    startedAt: Date.parse(startedAt),
    end: terminated && { at: Date.parse(finishedAt), reason, exitCode },
  };
}

function statusIn(pod: Pod, container: string | null): ContainerStatus | undefined {
  const name = container ?? pod.spec?.containers?.[0]?.name;
  return pod.status?.containerStatuses?.find((one) => one.name === name);
}

/**
 * Serves a pod's `log` subresource. Between two runs it serves the last run's log, as a kubelet
 * does.
 */
export function serveLog(exchange: Exchange, view: View): void {
  const { query } = exchange;
  const pod = storedObject(view) as Pod;
  const status = statusIn(pod, query.get('container'));
  const last = status && runOf(pod, status, status.lastState);
  const isPrevious = query.get('previous') === 'true';
  const first = isPrevious ? last : status && (runOf(pod, status, status.state) ?? last);
  if (!status || !first) {
    const lack = isPrevious ? 'has no previous run' : 'is waiting to start';
    throw new StatusError(400, `the container in pod "${view.name}" ${lack}`);
  }

  let after = Date.parse(query.get('sinceTime') ?? '') - 1 || 0;
  const write = (run: Run, { ready }: ContainerStatus, most: number): void => {
    const isServing = Boolean(ready) && !run.end;
    for (const { at, text } of linesOf(run, { after, until: Date.now(), most }, isServing)) {
      const stamp = query.get('timestamps') === 'true' ? `${new Date(at).toISOString()} ` : '';
      exchange.write(`${stamp}${text}\n`);
      after = at;
    }
  };
  exchange.begin(200, { 'content-type': 'text/plain' });
  write(first, status, Math.min(Number(query.get('tailLines') ?? KEPT_LINES), KEPT_LINES));
  if (first.end || query.get('follow') !== 'true') return exchange.end();

  const timer = setInterval(() => {
    const isThere = view.collection.get(view.namespace, view.name) !== undefined;
    const now = isThere ? statusIn(storedObject(view) as Pod, first.container) : undefined;
    const isSameRun = now && now.restartCount === status.restartCount;
    const run = isSameRun && (runOf(pod, now, now.state) ?? runOf(pod, now, now.lastState));
    if (run) write({ ...first, end: run.end }, now, KEPT_LINES);
    if (run && !run.end) return;
    clearInterval(timer);
    exchange.end();
  }, FOLLOW_MS);
  exchange.onClose(() => clearInterval(timer));
}
