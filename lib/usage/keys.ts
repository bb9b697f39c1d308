import type { Thread } from '@/lib/async/channel';
import { OnDemandWorker } from '@/lib/async/on-demand-worker';
import { usageColumnsOf } from '@/lib/api/values/keys';
import type { Fleet } from '@/lib/cache/fleet';
import type { KeyProvider } from '@/lib/query/keys';
import { asNumber, type ViewColumn } from '@/lib/query/view-column';
import { Pacer } from './pacer';
import { type PollContext, UsagePoller } from './poller';
import { UsageSource } from './source';
import { UsageColumns, usageField } from './usage-columns';

export interface UsageOptions {
  fleet: Fleet;
  spawn(): Thread;
  onDeath(cause: unknown): void;
  signal: AbortSignal;
}

/** In samples a second. First polls take about one thread, and later ones a fifth of that. */
const FIRST_RATE = 100_000;
const LATER_RATE = 20_000;

/** Gives the queries of pods and nodes their usage columns. */
export function usageKeys({ fleet, ...thread }: UsageOptions): KeyProvider {
  const { clock } = fleet;
  const context: PollContext = {
    fleet,
    worker: new OnDemandWorker({ ...thread, clock }),
    pacers: { first: new Pacer(clock, FIRST_RATE), later: new Pacer(clock, LATER_RATE) },
  };
  const pollers = new Map<string, UsagePoller>();
  fleet.caches.addEnricher((kind) => {
    if (usageColumnsOf(kind.info.id).length === 0) return undefined;
    const columns = new UsageColumns(kind);
    pollers.set(kind.info.id, new UsagePoller(kind, columns, context));
    return columns;
  });
  return (request) => {
    const kind = request.reader.kind.id;
    let source: UsageSource | undefined;
    return (id): ViewColumn | undefined => {
      const column = usageColumnsOf(kind).find((one) => one.id === id);
      if (!column) return undefined;
      source ??= new UsageSource(pollers.get(kind)!, fleet, request);
      const field = { id: usageField(id), grants: source.permitted };
      return { column, field, measure: asNumber, source, isSampled: true };
    };
  };
}
