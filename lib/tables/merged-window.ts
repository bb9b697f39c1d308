import type { Caller } from '@/lib/access/caller';
import { isApiError, messageOf } from '@/lib/api/errors';
import type { WindowRequest } from '@/lib/api/requests';
import type { Row, RowWindow } from '@/lib/api/window';
import { systemClock } from '@/lib/async/clock';
import { childController } from '@/lib/async/lifetime';
import { shardsOf } from '@/lib/kube/share';
import type { Directions } from '@/lib/query/order';
import { findSpans, type AskRuns } from '@/lib/scatter/paging';
import { mergeRuns, type Span } from '@/lib/scatter/runs';
import type { Flows, ScatterGather } from '@/lib/scatter/scatter-gather';
import { asShardError, ShardError } from '@/lib/scatter/shard-error';
import { ShardResults } from '@/lib/scatter/shard-results';
import type { WindowListener } from './live-window';
import { FRAME_MS } from './live-windows';
import { mergeWindow, type WindowPart } from './merge';
import type { KeyedRow } from './table-part';
import { applyFrame, type WindowFrame } from './window-frames';

export interface MergeContext {
  shards: ScatterGather;
  ask: AskRuns<WindowPart>;
  frames: Flows<WindowRequest, WindowFrame>;
}

const RETRY_MS = 1000;

/** A page that is outrun again and again, as during a first sync, is sought no more often. */
const SEEK_GAP_MS = 500;
const WIDEST_ATTEMPT = 3;

/**
 * A live window on several shards. Each keeps a window on a span of its own rows, and the page is
 * merged from those. When changes have moved the page out of the spans, new ones are sought.
 */
export class MergedWindow {
  readonly listeners = new Set<WindowListener>();
  /** Resolves with the first window, or rejects if the request is at fault. */
  readonly ready: Promise<void>;
  current: RowWindow | undefined;

  private holders = 0;
  private linger: NodeJS.Timeout | undefined;
  private onReady!: () => void;

  constructor(
    private readonly request: WindowRequest,
    private readonly caller: Caller,
    private readonly context: MergeContext,
    private readonly lifetime: AbortController,
  ) {
    this.ready = new Promise((resolve, reject) => {
      this.onReady = resolve;
      this.run().then(
        () => reject(new Error('The window has closed.')),
        (error: unknown) => {
          reject(error);
          lifetime.abort();
          const internal = { code: 'internal', message: messageOf(error) } as const;
          for (const one of this.listeners)
            one.failure(isApiError(error) ? error.detail : internal);
        },
      );
    });
  }

  /** Keeps it open until so long after the returned function is called. */
  hold(lingerMs: number): () => void {
    this.holders++;
    clearTimeout(this.linger);
    return () => {
      if (--this.holders === 0)
        this.linger = setTimeout(() => this.lifetime.abort(), lingerMs).unref();
    };
  }

  private async run(): Promise<void> {
    const { signal } = this.lifetime;
    for (let attempt = 1; !signal.aborted;) {
      const round = childController(signal);
      const rested = systemClock.sleep(SEEK_GAP_MS, signal);
      const wasExact = await this.follow(attempt, round.signal).finally(() => round.abort());
      attempt = wasExact ? 1 : Math.min(attempt + 1, WIDEST_ATTEMPT);
      if (this.current) await rested;
    }
  }

  /** Publishes until the spans no longer serve, and returns whether they ever did. */
  private async follow(attempt: number, signal: AbortSignal): Promise<boolean> {
    const { shards, ask } = this.context;
    const { share } = shards;
    const { offset, limit } = this.request;
    // It also checks the request, and stands for this replica if that has no share.
    const { own } = await ask(() => ({ from: 0, to: 0 }));
    const spans = await findSpans(share, ask, this.request, attempt);
    const parts: (WindowPart | ShardError | undefined)[] = shardsOf(share).map(() => undefined);
    let hasNews = false;
    let wake = childController(signal);
    const failures: unknown[] = [];
    for (const shard of shardsOf(share)) {
      const take = (part: WindowPart | ShardError): void => {
        parts[shard] = part;
        hasNews = true;
        if (!parts.includes(undefined) && !wasPublished) wake.abort();
      };
      this.pump(shard, spans(shard), own.run.directions, take, signal).catch((error: unknown) =>
        failures.push(error),
      );
    }

    let wasPublished = false;
    while (!signal.aborted && shards.share === share) {
      await systemClock.sleep(FRAME_MS, wake.signal);
      if (wake.signal.aborted) wake = childController(signal);
      if (failures.length > 0) throw failures[0];
      if (!hasNews || parts.includes(undefined) || shards.share !== share) continue;
      hasNews = false;
      const byShard = parts as (WindowPart | ShardError)[];
      const local = byShard[share.shard];
      const results = new ShardResults(
        share,
        local instanceof ShardError ? own : (local ?? own),
        byShard,
      );
      const page = mergeRuns(
        results.parts.map(({ run }) => run),
        offset,
        limit,
      );
      // One miss is mended at once, and only a second is worth showing.
      if (page.isExact || attempt > 1) this.publish(mergeWindow(results, page, offset));
      if (!page.isExact) break;
      wasPublished = true;
    }
    return wasPublished;
  }

  /** Keeps one shard's part current, through any lapses. */
  private async pump(
    shard: number,
    { from, to }: Span,
    directions: Directions,
    take: (part: WindowPart | ShardError) => void,
    signal: AbortSignal,
  ): Promise<void> {
    const request = { ...this.request, offset: from, limit: to - from };
    while (!signal.aborted) {
      try {
        let window: RowWindow | undefined;
        for await (const frame of this.context.frames(shard)(request, this.caller, signal)) {
          take(partOf((window = applyFrame(window, frame)), directions));
        }
      } catch (error) {
        if (!signal.aborted) take(asShardError(error));
      }
      await systemClock.sleep(RETRY_MS, signal);
    }
  }

  private publish(window: RowWindow): void {
    this.current = window;
    this.onReady();
    for (const listener of this.listeners) listener.window(window);
  }
}

/** A row that has not changed stays the same object, so that it is serialized once. */
const plainRows = new WeakMap<Row, Row>();

function partOf({ total, offset, rows, ...rest }: RowWindow, directions: Directions): WindowPart {
  const keyed = rows as KeyedRow[];
  const items = keyed.map((one) => {
    const { key, ...row } = one;
    if (!plainRows.has(one)) plainRows.set(one, row);
    return plainRows.get(one)!;
  });
  const keys = keyed.map(({ key }) => key);
  return {
    ...rest,
    run: { total, directions, keys, items, from: Math.min(offset, total), stride: 1 },
  };
}
