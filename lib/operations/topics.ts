import type { ErrorDetail } from '@/lib/api/errors';
import { waitUntil, anyChange } from '@/lib/async/changes';
import { Holders } from '@/lib/async/holders';
import { childController, onAbort } from '@/lib/async/lifetime';
import type { Readers } from '@/lib/query/readers';
import type { ScatterGather } from '@/lib/scatter/scatter-gather';
import type { BoundTopic } from './bind';
import type { RequestContext, Sink } from './operation';

/** After a run, a topic waits so many times as long as the run took, so a costly one cannot hog the thread. */
const GAP_FACTOR = 9;
/** A large answer that keeps changing is sent less often, since each tab has to take it in. */
const CHARACTERS_PER_MS = 120;
const LONGEST_GAP_FOR_SIZE_MS = 3000;

/** With the 20 s for which an access review holds, a lost permission shows within 30. */
const LONGEST_GAP_MS = 5000;

/** Each replica makes its own access reviews, and gives no notice when one ends or expires. */
const PEER_REVIEWS_MS = 1000;

export interface TopicOptions {
  readers: Pick<Readers, 'clock' | 'suspensions' | 'refreshMs'>;
  shards: Pick<ScatterGather, 'hasPeers' | 'peerChanges'>;
  explain(error: unknown): ErrorDetail;
  signal: AbortSignal;
}

/** One topic with one input, and everyone who has subscribed to it. */
interface SharedAnswer {
  sinks: Set<Sink>;
  latest?: { answer: object; text: string };
  lifetime: AbortController;
  holders: Holders;
}

/** Keeps the answers of subscribed topics current. A user's equal subscriptions share one answer. */
export class Topics {
  private readonly shared = new Map<string, SharedAnswer>();

  constructor(private readonly options: TopicOptions) {}

  subscribe(
    name: string,
    topic: BoundTopic,
    input: object,
    context: RequestContext,
    sink: Sink,
  ): void {
    const { readers } = this.options;
    const { caller, signal } = context;
    const key = JSON.stringify([
      readers.suspensions,
      caller.id,
      caller.permissions.key,
      name,
      input,
    ]);
    let shared = this.shared.get(key);
    if (!shared) {
      const lifetime = childController(this.options.signal);
      shared = { sinks: new Set(), lifetime, holders: new Holders(readers.clock, lifetime) };
      this.shared.set(key, shared);
      onAbort(lifetime.signal, () => this.shared.delete(key));
      void this.keepCurrent(shared, topic, input, { ...context, signal: lifetime.signal });
    }
    shared.holders.hold(signal);
    shared.sinks.add(sink);
    if (shared.latest) sink.update(shared.latest.answer);
    onAbort(signal, () => shared.sinks.delete(sink));
  }

  private async keepCurrent(
    shared: SharedAnswer,
    topic: BoundTopic,
    input: object,
    context: RequestContext,
  ): Promise<void> {
    const { readers, shards, explain } = this.options;
    const { clock } = readers;
    const { signal } = shared.lifetime;
    const changes = anyChange(
      topic.changes,
      topic.edits,
      shards.peerChanges,
      context.caller.permissions.changes,
    );
    const seen = { isChanged: false, isEdited: false };
    changes.subscribe(() => (seen.isChanged = true), signal);
    topic.edits.subscribe(() => (seen.isEdited = true), signal);
    try {
      const refreshMs =
        shards.hasPeers && context.caller.user ? PEER_REVIEWS_MS : readers.refreshMs;
      while (!signal.aborted) {
        let maxAgeMs = Math.min(topic.maxAgeMs(input), refreshMs);
        const expiresIn = (delayMs: number): void => void (maxAgeMs = Math.min(maxAgeMs, delayMs));
        seen.isChanged = seen.isEdited = false;
        const start = performance.now();
        const last = shared.latest;
        publish(shared, (await topic.read(input, { ...context, expiresIn })) as object);
        const earnedMs = Math.min((performance.now() - start) * GAP_FACTOR, LONGEST_GAP_MS);
        const sent = last && shared.latest !== last ? shared.latest!.text.length : 0;
        const sizeMs = Math.min(sent / CHARACTERS_PER_MS, LONGEST_GAP_FOR_SIZE_MS);
        const gapMs = Math.max(topic.gapMs, earnedMs, sizeMs);
        await waitUntil(() => seen.isEdited, {
          changes: topic.edits,
          timeoutMs: gapMs,
          clock,
          signal,
        });
        await waitUntil(() => seen.isChanged, {
          changes,
          timeoutMs: maxAgeMs - gapMs,
          clock,
          signal,
        });
      }
    } catch (error) {
      shared.lifetime.abort();
      for (const sink of shared.sinks) sink.fail(explain(error));
    }
  }
}

function publish(shared: SharedAnswer, answer: object): void {
  const text = JSON.stringify(answer);
  if (text === shared.latest?.text) return;
  shared.latest = { answer, text };
  for (const sink of shared.sinks) sink.update(answer);
}
