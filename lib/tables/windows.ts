import type { Caller } from '@/lib/access/caller';
import type { Permissions } from '@/lib/access/scope';
import type { LayoutRequest, RowsRequest, WindowRequest } from '@/lib/api/requests';
import type { Row, RowWindow } from '@/lib/api/window';
import { childController, onAbort } from '@/lib/async/lifetime';
import type { Readers } from '@/lib/query/readers';
import { readPage, type AskRuns } from '@/lib/scatter/paging';
import type { Span } from '@/lib/scatter/runs';
import {
  type Gather,
  type ScatterGather,
  readPart,
  streamPart,
} from '@/lib/scatter/scatter-gather';
import type { WindowListener } from './live-window';
import { LiveWindows } from './live-windows';
import { mergeWindow, type WindowPart } from './merge-window';
import { MergedWindow, type MergeContext } from './merged-window';
import { TablePart } from './table-part';
import { coverageOfQuery, prepareQuery, settledQuery } from './table-query';
import { framesOf } from './window-frames';

type PartRequest = LayoutRequest & { span: Span; waitMs: number };

/** Windows on the whole fleet, read once or kept live. */
export class Windows {
  readonly local: LiveWindows;
  private readonly gather: Gather<PartRequest, WindowPart>;
  private readonly frames: MergeContext['frames'];
  private readonly merged = new Map<string, MergedWindow>();

  constructor(
    private readonly readers: Readers,
    private readonly shards: ScatterGather,
    private readonly signal: AbortSignal,
  ) {
    this.local = new LiveWindows(readers, signal);
    const parts = {
      page: readPart((request: PartRequest, { permissions }) =>
        partOf(readers, request, permissions),
      ),
      frames: streamPart((request: WindowRequest, caller, _, until) =>
        framesOf(this.local, request, caller, until),
      ),
    };
    const ask = shards.register('windows', parts, undefined);
    this.gather = ask.page;
    this.frames = ask.frames;
  }

  /** One window as it is now. It waits for clusters, rules and keys only if the request has `wait`. */
  async read(request: Omit<RowsRequest, 'watch'>, caller: Caller): Promise<RowWindow> {
    const ask = this.asker(request, caller, this.readers.clock.now() + request.wait * 1000);
    const { results, ...page } = await readPage<Row, WindowPart>(this.shards.share, ask, request);
    return mergeWindow(results, page, request.offset);
  }

  /** Gives the listener the window now and after each change. Throws if the request is invalid. */
  async subscribe(
    request: WindowRequest,
    caller: Caller,
    listener: WindowListener,
    signal: AbortSignal,
  ): Promise<void> {
    if (!this.shards.hasPeers)
      return this.local.subscribe(request, caller.permissions, listener, signal);
    const key = JSON.stringify([this.readers.suspensions, caller.permissions.key, request]);
    const window = this.merged.get(key) ?? this.open(key, request, caller);
    window.holders.hold(signal);
    await window.ready;
    if (signal.aborted) return;
    window.listeners.add(listener);
    onAbort(signal, () => window.listeners.delete(listener));
    listener.window(window.current!);
  }

  private open(key: string, request: WindowRequest, caller: Caller): MergedWindow {
    const { shards, frames } = this;
    const { clock } = this.readers;
    const lifetime = childController(this.signal);
    const ask = this.asker(request, caller, 0);
    const window = new MergedWindow(request, caller, { shards, frames, ask, clock }, lifetime);
    this.merged.set(key, window);
    onAbort(lifetime.signal, () => this.merged.delete(key));
    return window;
  }

  private asker(request: LayoutRequest, caller: Caller, deadline: number): AskRuns<WindowPart> {
    return (spans) => {
      const waitMs = Math.max(0, deadline - this.readers.clock.now());
      return this.gather((shard) => ({ ...request, waitMs, span: spans(shard) }), caller);
    };
  }
}

async function partOf(
  readers: Readers,
  request: PartRequest,
  permissions: Permissions,
): Promise<WindowPart> {
  const compile = await prepareQuery(readers, request, permissions);
  const query = await settledQuery(readers, compile, request.waitMs);
  const { reader, plan } = query;
  const part = new TablePart(reader, plan);
  return {
    kind: reader.kind.id,
    columns: plan.columns.map(({ column }) => column),
    coverage: coverageOfQuery(query),
    facets: part.facets,
    run: part.run(request.span),
  };
}
