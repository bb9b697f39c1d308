import type { Caller } from '@/lib/access/caller';
import { followPermission } from '@/lib/access/revocation';
import { ApiError } from '@/lib/api/errors';
import { LogBuffer, type HeldLog } from '@/lib/api/log-buffer';
import {
  originKey,
  type LogBatch,
  type LogsOnceRequest,
  type LogsRequest,
  type LogStatus,
} from '@/lib/api/logs';
import { systemClock } from '@/lib/async/clock';
import { childController, onAbort } from '@/lib/async/lifetime';
import type { ObjectIdentity } from '@/lib/kube/reference';
import { PODS_AND_WORKLOADS } from '@/lib/kube/workloads';
import type { Readers } from '@/lib/query/readers';
import type { Decision } from '@/lib/sources/api-server/access-review';
import type { CandidatesRequest } from './candidates';
import type { Choice } from './choose';
import { logOpener, type OpenLog } from './connections';
import { Follower } from './follower';
import { Outbox } from './outbox';

export interface LogReader {
  hasRoom(): boolean;
  take(batch: LogBatch): void;
}

export interface LogContext {
  readers: Readers;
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

/** The containers that one reader is being sent. It is never shared, and nothing outlives it. */
class Session {
  readonly outbox: Outbox;
  private readonly open: OpenLog;
  private readonly followers = new Map<string, { follower: Follower; stop(): void }>();
  private readonly places: Map<string, LogsRequest['after'][number]>;
  /** The caller has lost the right to something that they were sent. */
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
    this.places = new Map(request.after.map((place) => [originKey(place.origin), place]));
  }

  get status(): LogStatus {
    const followers = [...this.followers.values()].map(({ follower }) => follower);
    const isSyncing = this.choice.coverage.clusters.some(({ state }) => state === 'syncing');
    const isDone = !this.request.follow && !isSyncing && followers.every(({ isDone }) => isDone);
    return { ...this.choice, sources: followers.map(({ source }) => source), isDone };
  }

  /** Starts and stops followers to suit the pods, and the caller's permissions, as they are now. */
  async choose(): Promise<void> {
    const { request, kindName, caller, followers, places } = this;
    const { namespace } = request;
    const known = (this.choice ? this.status.sources : request.after).map(({ origin }) => origin);
    const remembered = [...places.values()].map(({ origin }) => origin);
    const question = { ...request, kindName, known, remembered };
    const { chosen, present, ...choice } = await this.context.choose(question, caller);
    const barred = choice.coverage.clusters
      .filter(({ cutByRights }) => cutByRights)
      .map(({ name }) => name);
    this.isRevoked ||= [...places.values()].some(({ origin }) => barred.includes(origin.cluster));
    if (this.isRevoked) throw new ApiError('forbidden', REVOKED);
    this.choice = choice;

    const keys = new Set(chosen.map(({ origin }) => originKey(origin)));
    for (const [key, { stop }] of followers) if (!keys.has(key)) stop();
    for (const { origin, facts } of chosen) {
      const key = originKey(origin);
      followers.get(key)?.follower.update(facts);
      if (followers.has(key)) continue;
      const lifetime = childController(this.signal);
      const pod = { cluster: origin.cluster, namespace, name: origin.pod };
      const follower = new Follower(facts, {
        ...request,
        origin,
        cursor: places.get(key)?.cursor,
        signal: lifetime.signal,
        open: (query, signal) => this.open(caller, pod, query, signal),
        put: (chunk) => {
          places.set(key, { origin, cursor: chunk.cursor });
          return this.outbox.put(chunk);
        },
      });
      const stop = (): void => {
        lifetime.abort();
        followers.delete(key);
      };
      followers.set(key, { follower, stop });
      const onLoss = ({ failure }: Decision): void => {
        if (failure) stop();
        else this.isRevoked ||= places.has(key);
      };
      followPermission(caller, logPermissionOf(pod), onLoss, lifetime.signal);
    }
    // A container that was set aside may come back, for as long as its pod is there.
    for (const origin of remembered) {
      if (!present.has(origin.uid) && choice.coverage.complete) places.delete(originKey(origin));
    }
  }
}

/** Sends the reader batches until the signal aborts or, without `follow`, the logs have ended. */
export async function sendLogs(
  context: LogContext,
  given: LogsRequest,
  caller: Caller,
  reader: LogReader,
  until: AbortSignal,
): Promise<void> {
  const { readers } = context;
  const request = { ...given, follow: given.follow && !given.previous };
  readers.checkClusters(request);
  const { id, kind } = await readers.findKind(request.kind);
  if (!PODS_AND_WORKLOADS.includes(id)) {
    const kinds = PODS_AND_WORKLOADS.join(', ');
    throw new ApiError('bad-request', `kind must be one that has logs (${kinds}), not ${id}.`);
  }
  if (request.after.length > 0) await systemClock.sleep(RESUME_DELAY_MS, until);

  const lifetime = childController(until);
  const session = new Session(context, kind, request, caller, lifetime.signal);
  let chosenAt = 0;
  let sent = '';
  try {
    while (!until.aborted) {
      if (Date.now() - chosenAt >= CHOICE_MS) {
        await session.choose();
        chosenAt = Date.now();
      }
      await systemClock.sleep(BATCH_MS, until);
      if (until.aborted || !reader.hasRoom()) continue;
      const { status } = session;
      const chunks = session.outbox.drain();
      const text = JSON.stringify(status);
      if (text !== sent) reader.take({ chunks, status });
      else if (chunks.length > 0) reader.take({ chunks });
      sent = text;
      if (status.isDone) return;
    }
  } finally {
    lifetime.abort();
  }
}

/** A subscription. Once its logs have ended, it fails if the right to what it was sent is lost. */
export async function streamLogs(
  context: LogContext,
  request: LogsRequest,
  caller: Caller,
  reader: LogReader,
  until: AbortSignal,
): Promise<void> {
  const origins = new Map(request.after.map(({ origin }) => [originKey(origin), origin]));
  const take = (batch: LogBatch): void => {
    for (const { origin } of request.follow && !request.previous ? [] : batch.chunks)
      origins.set(originKey(origin), origin);
    reader.take(batch);
  };
  if (!request.isDone) await sendLogs(context, request, caller, { ...reader, take }, until);
  const lifetime = childController(until);
  await new Promise<void>((resolve, reject) => {
    onAbort(lifetime.signal, resolve);
    const onLoss = ({ failure }: Decision): void => {
      if (!failure) reject(new ApiError('forbidden', REVOKED));
    };
    for (const { cluster, pod: name } of origins.values()) {
      const pod = { cluster, name, namespace: request.namespace };
      followPermission(caller, logPermissionOf(pod), onLoss, lifetime.signal);
    }
  }).finally(() => lifetime.abort());
}

/** The answer of `/api/logs`. If time runs out, `isDone` is false and `sources` say who was slow. */
export async function readLogs(
  context: LogContext,
  request: LogsOnceRequest,
  caller: Caller,
  until: AbortSignal,
): Promise<Omit<HeldLog, 'status'> & Partial<LogStatus>> {
  const buffer = new LogBuffer();
  const reader: LogReader = { hasRoom: () => true, take: (batch) => buffer.take(batch) };
  const lifetime = childController(until);
  void systemClock.sleep(ONCE_MS, lifetime.signal).then(() => lifetime.abort());
  const once = { ...request, follow: false, isDone: false, after: [] };
  await sendLogs(context, once, caller, reader, lifetime.signal).finally(() => lifetime.abort());
  const { status, ...held } = buffer.held;
  return { ...held, ...status };
}
