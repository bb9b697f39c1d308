import type { Caller } from '@/lib/access/caller';
import { followPermission } from '@/lib/access/revocation';
import { ApiError } from '@/lib/api/errors';
import type { LogBatch, LogsOnceRequest, LogsRequest, LogStatus } from '@/lib/api/features/logs';
import { originKey } from '@/lib/api/values/logs';
import { type ChangeSignal, Revision, anyChange, waitUntil } from '@/lib/async/changes';
import { childController, onAbort } from '@/lib/async/lifetime';
import { LogBuffer, type BufferedLog } from '@/lib/formats/log-buffer';
import type { ObjectIdentity } from '@/lib/kube/reference';
import { PODS_AND_WORKLOADS } from '@/lib/kube/workloads';
import type { Sink } from '@/lib/operations/operation';
import type { Readers } from '@/lib/query/readers';
import type { Decision } from '@/lib/sources/api-server/access-review';
import type { CandidatesRequest, Choice } from './candidates';
import { logOpener, type OpenLog } from './connections';
import { ContainerTail } from './container-tail';
import { Outbox } from './outbox';

type LogSink = Pick<Sink, 'hasRoom' | 'append'>;

export interface LogContext {
  readers: Readers;
  peerChanges: ChangeSignal;
  choose(request: CandidatesRequest, caller: Caller): Promise<Choice>;
}

const BATCH_MS = 100;
const CHOICE_MS = 1000;
/** A tab that scrolls a table reopens its stream many times, and only the last should reach a kubelet. */
const RESUME_DELAY_MS = 300;
/** How long a read that does not follow goes on. */
const ONCE_MS = 20_000;

const REVOKED = 'You may no longer read all of these logs.';

const logPermissionOf = (pod: ObjectIdentity) => ({
  ...pod,
  verb: 'get',
  kind: 'pods',
  subresource: 'log',
});

/** The containers that one client is being sent. It is never shared, and nothing outlives it. */
class Session {
  readonly outbox: Outbox;
  /** There are new lines, or the status has changed. */
  readonly changes = new Revision();
  /** The containers must be chosen again. */
  isChoiceDue = true;
  private readonly open: OpenLog;
  private readonly tails = new Map<string, { tail: ContainerTail; stop(): void }>();
  private readonly cursors: Map<string, LogsRequest['after'][number]>;
  /** The caller has lost the permission for something that they were sent. */
  private isRevoked = false;
  private choice!: Pick<LogStatus, 'leftOut' | 'containers' | 'coverage'>;

  constructor(
    private readonly context: LogContext,
    private readonly kindName: string,
    private readonly request: LogsRequest,
    private readonly caller: Caller,
    private readonly signal: AbortSignal,
  ) {
    this.outbox = new Outbox(signal);
    this.open = logOpener(context.readers, signal);
    this.cursors = new Map(request.after.map((place) => [originKey(place.origin), place]));
    const { readers, peerChanges } = context;
    const inputs = anyChange(readers.changes, peerChanges, caller.permissions.changes);
    inputs.subscribe(() => this.chooseSoon(), signal);
    readers.clock.every(readers.refreshMs, signal, () => this.chooseSoon());
  }

  get status(): LogStatus {
    const tails = [...this.tails.values()].map(({ tail }) => tail);
    const isSyncing = this.choice.coverage.clusters.some(({ state }) => state === 'syncing');
    const isDone = !this.request.follow && !isSyncing && tails.every(({ isDone }) => isDone);
    return { ...this.choice, sources: tails.map(({ source }) => source), isDone };
  }

  /** Starts and stops tails to suit the pods, and the caller's permissions, as they are now. */
  async choose(): Promise<void> {
    const { request, kindName, caller, tails, cursors } = this;
    const { namespace } = request;
    this.isChoiceDue = false;
    const known = (this.choice ? this.status.sources : request.after).map(({ origin }) => origin);
    const remembered = [...cursors.values()].map(({ origin }) => origin);
    const wanted = { ...request, kindName, known, remembered };
    const { chosen, present, ...choice } = await this.context.choose(wanted, caller);
    const forbidden = choice.coverage.clusters
      .filter(({ cutByRights }) => cutByRights)
      .map(({ name }) => name);
    this.isRevoked ||= [...cursors.values()].some(({ origin }) =>
      forbidden.includes(origin.cluster),
    );
    if (this.isRevoked) throw new ApiError('forbidden', REVOKED);
    this.choice = choice;

    const keys = new Set(chosen.map(({ origin }) => originKey(origin)));
    for (const [key, { stop }] of tails) if (!keys.has(key)) stop();
    for (const { origin, facts } of chosen) {
      const key = originKey(origin);
      tails.get(key)?.tail.update(facts);
      if (tails.has(key)) continue;
      const lifetime = childController(this.signal);
      const pod = { cluster: origin.cluster, namespace, name: origin.pod };
      const tail = new ContainerTail(facts, {
        ...request,
        origin,
        cursor: cursors.get(key)?.cursor,
        clock: this.context.readers.clock,
        signal: lifetime.signal,
        onChange: () => this.changes.raise(),
        open: (query, signal) => this.open(caller, pod, query, signal),
        put: (chunk) => {
          cursors.set(key, { origin, cursor: chunk.cursor });
          this.changes.raise();
          return this.outbox.put(chunk);
        },
      });
      const stop = (): void => {
        lifetime.abort();
        tails.delete(key);
      };
      tails.set(key, { tail, stop });
      const onLoss = ({ failure }: Decision): void => {
        if (failure) stop();
        else this.isRevoked ||= cursors.has(key);
        this.chooseSoon();
      };
      followPermission(
        caller,
        logPermissionOf(pod),
        onLoss,
        lifetime.signal,
        this.context.readers.clock,
      );
    }
    // A container that was set aside may come back, for as long as its pod is there.
    for (const origin of remembered) {
      if (!present.has(origin.uid) && choice.coverage.complete) cursors.delete(originKey(origin));
    }
  }

  private chooseSoon(): void {
    this.isChoiceDue = true;
    this.changes.raise();
  }
}

/** Sends batches of lines until the signal aborts or, without `follow`, the logs have ended. */
async function sendLogs(
  context: LogContext,
  given: LogsRequest,
  caller: Caller,
  sink: LogSink,
  until: AbortSignal,
): Promise<void> {
  const { readers } = context;
  const { clock } = readers;
  const request = { ...given, follow: given.follow && !given.previous };
  readers.checkClusters(request);
  const { id, kind } = await readers.findKind(request.kind);
  if (!PODS_AND_WORKLOADS.includes(id)) {
    const kinds = PODS_AND_WORKLOADS.join(', ');
    throw new ApiError('bad-request', `kind must be one that has logs (${kinds}), not ${id}.`);
  }
  if (request.after.length > 0) await clock.sleep(RESUME_DELAY_MS, until);

  const lifetime = childController(until);
  const session = new Session(context, kind, request, caller, lifetime.signal);
  let chosenAt = 0;
  let sent = '';
  try {
    while (!until.aborted) {
      if (session.isChoiceDue && clock.now() - chosenAt >= CHOICE_MS) {
        await session.choose();
        chosenAt = clock.now();
      }
      await clock.sleep(BATCH_MS, until);
      if (until.aborted || !sink.hasRoom()) continue;
      const { status } = session;
      const chunks = session.outbox.drain();
      const text = JSON.stringify(status);
      if (text !== sent) sink.append({ chunks, status });
      else if (chunks.length > 0) sink.append({ chunks });
      sent = text;
      if (status.isDone) return;
      const { changes } = session;
      const seen = changes.value;
      await waitUntil(() => session.isChoiceDue || changes.value !== seen, {
        changes,
        clock,
        signal: until,
      });
    }
  } finally {
    lifetime.abort();
  }
}

/** A subscription. Once its logs have ended, it fails if the caller loses the permission to read them. */
export async function streamLogs(
  context: LogContext,
  request: LogsRequest,
  caller: Caller,
  sink: LogSink,
  until: AbortSignal,
): Promise<void> {
  const origins = new Map(request.after.map(({ origin }) => [originKey(origin), origin]));
  const append = (batch: LogBatch): void => {
    for (const { origin } of request.follow && !request.previous ? [] : batch.chunks)
      origins.set(originKey(origin), origin);
    sink.append(batch);
  };
  if (!request.isDone) await sendLogs(context, request, caller, { ...sink, append }, until);
  const lifetime = childController(until);
  await new Promise<void>((resolve, reject) => {
    onAbort(lifetime.signal, resolve);
    const onLoss = ({ failure }: Decision): void => {
      if (!failure) reject(new ApiError('forbidden', REVOKED));
    };
    for (const { cluster, pod: name } of origins.values()) {
      const pod = { cluster, name, namespace: request.namespace };
      followPermission(
        caller,
        logPermissionOf(pod),
        onLoss,
        lifetime.signal,
        context.readers.clock,
      );
    }
  }).finally(() => lifetime.abort());
}

/** The answer of `/api/logs`. If time runs out, `isDone` is false and `sources` say who was slow. */
export async function readLogs(
  context: LogContext,
  request: LogsOnceRequest,
  caller: Caller,
  until: AbortSignal,
): Promise<Omit<BufferedLog, 'status'> & Partial<LogStatus>> {
  const buffer = new LogBuffer();
  const sink: LogSink = { hasRoom: () => true, append: (batch) => buffer.take(batch) };
  const lifetime = childController(until);
  context.readers.clock.after(ONCE_MS, lifetime.signal, () => lifetime.abort());
  const once = { ...request, follow: false, isDone: false, after: [] };
  await sendLogs(context, once, caller, sink, lifetime.signal).finally(() => lifetime.abort());
  const { status, ...contents } = buffer.contents;
  return { ...contents, ...status };
}
