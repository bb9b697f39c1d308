import type { Source } from '@/lib/sources/source';
import { SourceError, type FailureCode } from '@/lib/sources/source-error';
import {
  type FirstList,
  endOfBackoff,
  type ClusterLoad,
  type ListScheduler,
} from './list-scheduler';

/**
 * Wraps a source so that its lists go through the scheduler, and an overload slows all requests to
 * its cluster.
 */
export function paced(
  source: Source,
  scheduler: ListScheduler,
  load: ClusterLoad,
  firstList: FirstList,
): Source {
  const { clock } = scheduler;
  const noteOverload = (error: unknown, ...codes: FailureCode[]): unknown => {
    if (error instanceof SourceError && codes.includes(error.code))
      load.backOff(endOfBackoff(error, clock));
    return error;
  };

  const waitOutBackoff = async (signal: AbortSignal): Promise<void> => {
    if (load.backoffUntil > clock.now()) await clock.sleep(load.backoffUntil - clock.now(), signal);
    signal.throwIfAborted();
  };
  let hasListed = false;

  return {
    async *list(signal) {
      const ticket = scheduler.ticket(load, hasListed ? 'relist' : firstList, signal);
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
      await waitOutBackoff(signal);
      try {
        yield* source.watch(version, signal, isBrief);
      } catch (error) {
        // A watch that times out may just be quiet.
        throw noteOverload(error, 'throttled');
      }
    },
    async latestVersion(signal) {
      try {
        return await load.limitVersions(async () => {
          await waitOutBackoff(signal);
          return source.latestVersion(signal);
        });
      } catch (error) {
        throw noteOverload(error, 'throttled', 'timeout');
      }
    },
  };
}
