import { isApiError } from '@/lib/api/errors';
import { LogBuffer } from '@/lib/formats/log-buffer';
import { hasCode } from './http';
import {
  ClosedError,
  type TopicState,
  readStream,
  SilenceError,
  type Subscribed,
  type Topic,
} from './stream-reader';

export interface ConnectionStatus {
  /** The page receives updates only while this is `open`. */
  phase: 'connecting' | 'open' | 'disconnected' | 'silent' | 'signed-out';
  /** When the page stopped being live, in RFC 3339; '' while it is, or if it never was. */
  since: string;
  /** The server's reason for a refusal, if it gave one. */
  message: string;
}

export const CONNECTING: ConnectionStatus = { phase: 'connecting', since: '', message: '' };

/** Long enough for all the components of one render to subscribe. */
const COALESCE_MS = 15;
const FIRST_RETRY_MS = 500;
const LAST_RETRY_MS = 15_000;
/** The backoff is reset only by a stream that stays up for this long. */
const STEADY_MS = 5000;
/**
 * If the server closes a stream after at least this long, it is reopened at once, without a banner.
 */
const SERVED_MS = 250;

const awaitsDiscovery = ({ failure }: TopicState) =>
  failure?.code === 'unknown-kind' || failure?.code === 'unavailable';

/**
 * Keeps one stream open for all of a tab's subscriptions, and none while the tab is hidden, because
 * a browser allows six HTTP/1.1 connections to a host. A subscription is named by its topic's JSON.
 */
export class StreamConnection {
  private readonly subscribers = new Map<string, number>();
  private readonly listeners = new Set<() => void>();
  private readonly logs = new Map<string, LogBuffer>();
  private status = CONNECTING;
  private active = false;
  private stream: { keys: string[]; controller: AbortController } | undefined;
  private timer: ReturnType<typeof setTimeout> | undefined;
  private failures = 0;

  constructor(private readonly publish: (key: string, state: TopicState) => void) {}

  readonly getStatus = (): ConnectionStatus => this.status;

  readonly onStatus = (listener: () => void): (() => void) => {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  };

  subscribe(key: string): () => void {
    this.count(key, 1);
    return () => this.count(key, -1);
  }

  /** Opens a new stream now, skipping any backoff. */
  reconnect(): void {
    this.close();
    this.schedule(0);
  }

  /** Like `reconnect`, but leaves alone a stream that is open or opening. */
  wake(): void {
    this.active = true;
    if (!this.stream) this.reconnect();
  }

  release(): void {
    this.active = false;
    this.close();
    if (this.status.phase === 'open') this.setPhase('connecting');
  }

  /** Clears the log buffers, and makes no further request until `wake` or `reconnect`. */
  signOut(): void {
    this.close();
    for (const key of this.logs.keys()) {
      this.publish(key, { failure: { code: 'unauthenticated', message: 'You are signed out.' } });
    }
    this.logs.clear();
    this.setPhase('signed-out');
  }

  private count(key: string, change: number): void {
    const count = (this.subscribers.get(key) ?? 0) + change;
    if (count > 0) this.subscribers.set(key, count);
    else this.subscribers.delete(key);
    if (this.stream || this.status.phase !== 'signed-out') this.schedule(COALESCE_MS);
  }

  /** Keeps a timer that is already set, so that changing subscriptions cannot shorten a backoff. */
  private schedule(delayMs: number): void {
    if (!this.active) return;
    this.timer ??= setTimeout(() => {
      this.timer = undefined;
      for (const key of this.logs.keys()) if (!this.subscribers.has(key)) this.logs.delete(key);
      const keys = [...this.subscribers.keys()].sort();
      if (keys.join() === this.stream?.keys.join()) return;
      this.close();
      if (keys.length > 0) void this.open(keys);
    }, delayMs);
  }

  private close(): void {
    clearTimeout(this.timer);
    this.stream?.controller.abort();
    this.timer = this.stream = undefined;
  }

  private async open(keys: string[]): Promise<void> {
    const controller = new AbortController();
    this.stream = { keys, controller };
    const revisions = new Set<string>();
    let waitsForKind = false;
    let firstEventAt = Infinity;
    const openedAt = Date.now();

    const onState = (index: number, state: TopicState) => {
      if (controller.signal.aborted) return;
      firstEventAt = Math.min(firstEventAt, Date.now());
      this.publish(keys[index] ?? '', state);
      this.setPhase('open');
      if (state.value && 'kindsRevision' in state.value)
        revisions.add(String(state.value.kindsRevision));
      waitsForKind ||= awaitsDiscovery(state);
      if (waitsForKind && revisions.size > 1) this.reconnect();
    };

    const topics = keys.map((key) => this.subscribedBy(key));
    const error: unknown = await readStream(topics, onState, controller.signal).catch((end) => end);
    if (Date.now() - firstEventAt > STEADY_MS) this.failures = 0;
    if (controller.signal.aborted) return;
    const hasServed = firstEventAt < Infinity && Date.now() - openedAt > SERVED_MS;
    if (error instanceof ClosedError && hasServed) this.reconnect();
    else this.fail(error);
  }

  private subscribedBy(key: string): Subscribed {
    const topic = JSON.parse(key) as Topic;
    if (topic.topic === 'logs' && !this.logs.has(key)) this.logs.set(key, new LogBuffer());
    return { ...topic, buffer: this.logs.get(key) };
  }

  private fail(error: unknown): void {
    if (hasCode(error, 'unauthenticated')) return this.signOut();
    this.close();
    const phase = error instanceof SilenceError ? 'silent' : 'disconnected';
    this.setPhase(phase, isApiError(error) ? error.message : '');
    const ceiling = Math.min(LAST_RETRY_MS, FIRST_RETRY_MS * 2 ** this.failures++);
    // Jitter keeps tabs from all reconnecting at once after a server restart.
    this.schedule(ceiling * (0.75 + Math.random() / 4));
  }

  private setPhase(phase: ConnectionStatus['phase'], message = ''): void {
    const before = this.status;
    if (phase === before.phase && message === before.message) return;
    const lostAt = before.phase === 'open' ? new Date().toISOString() : before.since;
    this.status = { phase, message, since: phase === 'open' ? '' : lostAt };
    this.listeners.forEach((notify) => notify());
  }
}
