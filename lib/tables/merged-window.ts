import type { Caller } from '@/lib/access/caller';
import { isApiError, messageOf } from '@/lib/api/errors';
import type { WindowRequest } from '@/lib/api/requests';
import type { Row, RowWindow } from '@/lib/api/window';
import { Revision, waitUntil } from '@/lib/async/changes';
import type { Clock } from '@/lib/async/clock';
import { Holders } from '@/lib/async/holders';
import { childController } from '@/lib/async/lifetime';
import { shardsOf } from '@/lib/kube/share';
import type { Directions } from '@/lib/query/order';
import { findSpans, type AskRuns } from '@/lib/scatter/paging';
import { mergeRuns, type Span } from '@/lib/scatter/runs';
import type { ScatterGather, OpenStream } from '@/lib/scatter/scatter-gather';
import { asShardError, ShardError } from '@/lib/scatter/shard-error';
import { ShardResults } from '@/lib/scatter/shard-results';
import type { WindowListener } from './live-window';
import { FRAME_MS } from './live-windows';
import { mergeWindow, type WindowPart } from './merge-window';
import type { KeyedRow } from './table-part';
import { applyFrame, type WindowFrame } from './window-frames';

export interface MergeContext {
  clock: Clock;
  shards: ScatterGather;
  ask: AskRuns<WindowPart>;
  frames: OpenStream<WindowRequest, WindowFrame>;
}

const RETRY_MS = 1000;

/**
 * A page that changes keep moving out of its spans, as during a first sync, is searched for at most
 * this often.
 */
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

  readonly holders: Holders;
  private onReady!: () => void;

  constructor(
    private readonly request: WindowRequest,
    private readonly caller: Caller,
    private readonly context: MergeContext,
    private readonly lifetime: AbortController,
  ) {
    this.holders = new Holders(context.clock, lifetime);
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

  private async run(): Promise<void> {
    const { signal } = this.lifetime;
    for (let attempt = 1; !signal.aborted;) {
      const round = childController(signal);
      const gap = this.context.clock.sleep(SEEK_GAP_MS, signal);
      const wasExact = await this.follow(attempt, round.signal).finally(() => round.abort());
      attempt = wasExact ? 1 : Math.min(attempt + 1, WIDEST_ATTEMPT);
      if (this.current) await gap;
    }
  }

  /**
   * Publishes until the page has moved out of the spans, and returns whether it published an exact
   * page.
   */
  private async follow(attempt: number, signal: AbortSignal): Promise<boolean> {
    const { shards, ask, clock } = this.context;
    const { share } = shards;
    const { offset, limit } = this.request;
    // This checks the request, and gives the columns even if this replica has no share.
    const { own } = await ask(() => ({ from: 0, to: 0 }));
    const spans = await findSpans(share, ask, this.request, attempt);
    const parts: (WindowPart | ShardError | undefined)[] = shardsOf(share).map(() => undefined);
    const news = new Revision();
    const failures: unknown[] = [];
    for (const shard of shardsOf(share)) {
      const take = (part: WindowPart | ShardError): void => {
        parts[shard] = part;
        news.raise();
      };
      this.followShard(shard, spans(shard), own.run.directions, take, signal).catch(
        (error: unknown) => {
          failures.push(error);
          news.raise();
        },
      );
    }

    let wasPublished = false;
    for (let merged = 0; !signal.aborted; await clock.sleep(FRAME_MS, signal)) {
      // A change of the share ends every shard's stream with an error, which counts as a change
      // too.
      const hasNews = (): boolean =>
        failures.length > 0 || (news.value > merged && !parts.includes(undefined));
      await waitUntil(hasNews, { changes: news, clock, signal });
      if (failures.length > 0) throw failures[0];
      if (signal.aborted || shards.share !== share) break;
      merged = news.value;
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
      // New spans mostly correct a miss at once, so only a second miss is shown.
      if (page.isExact || attempt > 1) this.publish(mergeWindow(results, page, offset));
      if (!page.isExact) break;
      wasPublished = true;
    }
    return wasPublished;
  }

  /** Keeps one shard's part current, and opens its stream again after an error. */
  private async followShard(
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
        for await (const frame of this.context.frames(shard, request, this.caller, signal)) {
          take(partOf((window = applyFrame(window, frame)), directions));
        }
      } catch (error) {
        if (!signal.aborted) take(asShardError(error));
      }
      await this.context.clock.sleep(RETRY_MS, signal);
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
