import type { Clock } from '@/lib/async/clock';
import { MINUTE, SECOND } from '@/lib/demo/time';
import type { Change } from './collection';
import type { Exchange } from './exchange';
import { refuseFutureVersion, requestedVersion, StatusError } from './status';
import type { View } from './view';

const BOOKMARK_INTERVAL = MINUTE;
const DEFAULT_TIMEOUT = 30 * MINUTE;

/** A reader that falls this far behind is ended rather than skipped, so it never sees a gap. */
const BACKLOG_LIMIT = 64 * 1024 * 1024;

export interface WatchHost {
  readonly watches: Set<Watch>;
  readonly streamingLists: boolean;
  readonly clock: Clock;
  currentVersion(): number;
}

/** A watch reports its failures inside an HTTP 200. */
export function sendWatchError(exchange: Exchange, error: StatusError): void {
  exchange.send(200, `${JSON.stringify({ type: 'ERROR', object: error })}\n`);
}

function validate(query: URLSearchParams): void {
  const match = query.get('resourceVersionMatch');
  if (query.has('sendInitialEvents') && match !== 'NotOlderThan') {
    throw new StatusError(422, 'sendInitialEvents requires resourceVersionMatch NotOlderThan');
  }
  if (match && !query.has('sendInitialEvents')) {
    throw new StatusError(422, 'resourceVersionMatch on a watch requires sendInitialEvents');
  }
}

export function serveWatch(exchange: Exchange, view: View, host: WatchHost): void {
  const { query } = exchange;
  validate(query);
  const requested = requestedVersion(query);
  const streaming = query.get('sendInitialEvents') === 'true';
  if (streaming && !host.streamingLists) {
    const message = 'a watch stream was requested but RequestWatchProgress is disabled';
    return sendWatchError(exchange, new StatusError(500, message));
  }
  if (streaming) refuseFutureVersion(requested, host.currentVersion());

  const resumeFrom = streaming ? undefined : requested;
  const { oldestVersion } = view.collection;
  if (resumeFrom && resumeFrom < oldestVersion) {
    const message = `too old resource version: ${resumeFrom} (${oldestVersion})`;
    return sendWatchError(exchange, new StatusError(410, message));
  }

  const watch = new Watch(exchange, view, host, resumeFrom || host.currentVersion());
  if (resumeFrom) watch.replayHistory();
  else if (query.get('sendInitialEvents') !== 'false') watch.sendCurrentState();
  if (streaming) watch.bookmark({ 'k8s.io/initial-events-end': 'true' });
}

/** Sends each change after version `after` once and in order. A future version means silence. */
export class Watch {
  private readonly lifetime = new AbortController();
  private readonly unsubscribe: () => void;
  private silent = false;
  /** The initial events are written in one go, so they do not count towards the limit. */
  private allowedBacklog = BACKLOG_LIMIT;

  constructor(
    private readonly exchange: Exchange,
    readonly view: View,
    private readonly host: WatchHost,
    private readonly after: number,
  ) {
    const asked = Number(exchange.query.get('timeoutSeconds')) * SECOND;
    const timeOut = () => {
      this.bookmark();
      this.end();
    };
    const { signal } = this.lifetime;
    host.clock.every(BOOKMARK_INTERVAL, signal, () => this.bookmark());
    host.clock.after(
      asked > 0 ? Math.min(asked, DEFAULT_TIMEOUT) : DEFAULT_TIMEOUT,
      signal,
      timeOut,
    );
    this.unsubscribe = view.collection.subscribe((change) => this.deliver(change));
    host.watches.add(this);
    exchange.onClose(() => this.release());
    exchange.begin(200);
  }

  replayHistory(): void {
    for (const change of this.view.collection.changesAfter(this.after)) this.deliver(change);
  }

  sendCurrentState(): void {
    for (const entry of this.view.collection.list(this.view.namespace)) {
      this.send('ADDED', this.view.object(entry));
    }
    this.allowedBacklog += this.exchange.backlog;
  }

  bookmark(annotations?: Record<string, string>): void {
    const version = this.host.currentVersion();
    if (this.exchange.query.get('allowWatchBookmarks') !== 'true' || version < this.after) return;
    const { kind, apiVersion } = this.view;
    const metadata = { resourceVersion: String(version), annotations };
    this.send('BOOKMARK', JSON.stringify({ kind, apiVersion, metadata }));
  }

  /** From now on it sends nothing, not even its end. */
  silence(): void {
    this.silent = true;
  }

  end(): void {
    if (this.silent) return;
    this.release();
    this.exchange.end();
  }

  cut(): void {
    this.release();
    this.exchange.cut();
  }

  private deliver({ type, version, entry }: Change): void {
    const { namespace } = this.view;
    if (version <= this.after || (namespace && entry.namespace !== namespace)) return;
    if (this.exchange.backlog > this.allowedBacklog) this.end();
    else this.send(type, this.view.object(entry));
  }

  private send(type: string, object: string): void {
    if (!this.silent) this.exchange.write(`{"type":"${type}","object":${object}}\n`);
  }

  private release(): void {
    this.lifetime.abort();
    this.unsubscribe();
    this.host.watches.delete(this);
  }
}
