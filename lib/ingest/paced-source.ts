import { systemClock } from '@/lib/async/clock';
import type { Source } from '@/lib/sources/source';
import { SourceError, type FailureCode } from '@/lib/sources/source-error';
import { endOfBackoff, type ClusterLoad, type ListScheduler } from './list-scheduler';

/** The same source, whose lists wait their turn and whose overload slows its whole member. */
export function paced(
  source: Source,
  scheduler: ListScheduler,
  lane: ClusterLoad,
  kind: string,
): Source {
  const noteOverload = (error: unknown, ...reasons: FailureCode[]): unknown => {
    if (error instanceof SourceError && reasons.includes(error.code))
      lane.backOff(endOfBackoff(error));
    return error;
  };

  let hasListed = false;

  return {
    async *list(signal) {
      const ticket = scheduler.ticket(lane, hasListed ? 'relist' : { kind }, signal);
      try {
        await ticket.nextPage();
        yield { changes: [], skipped: [] };
        for await (const batch of source.list(signal)) {
          ticket.noteProgress(batch.changes.reduce((sum, { bytes }) => sum + bytes.length, 0));
          yield batch;
          if (batch.endsPage) await ticket.nextPage();
        }
        hasListed = true;
      } catch (error) {
        throw noteOverload(error, 'throttled', 'timeout');
      } finally {
        ticket.end();
      }
    },
    async *watch(version, signal, isBrief) {
      if (lane.backoffUntil > Date.now())
        await systemClock.sleep(lane.backoffUntil - Date.now(), signal);
      try {
        yield* source.watch(version, signal, isBrief);
      } catch (error) {
        // A watch that times out may just be quiet.
        throw noteOverload(error, 'throttled');
      }
    },
    async latestVersion(signal) {
      const ticket = scheduler.ticket(lane, 'version', signal);
      try {
        await ticket.nextPage();
        return await source.latestVersion(signal);
      } catch (error) {
        throw noteOverload(error, 'throttled', 'timeout');
      } finally {
        ticket.end();
      }
    },
  };
}
