import { expired, formatVersion } from '@/lib/gateway/wire/resource-version';
import { StatusError } from '@/lib/gateway/wire/status';
import type { Changes, WatchOptions } from './cache';
import { Follower } from './follower';
import type { Reading } from './reading';
import { filterOf } from './selection';

/** How often a quiet watch keeps its kind cached, and looks at what may have become of it. */
const CHECK_MS = 1000;

/** The changes in this replica's own log, for as long as it can stand for what was asked. */
export function followLog(
  reading: Reading,
  options: WatchOptions,
  signal: AbortSignal,
): AsyncIterable<Changes> {
  const { kind } = reading;
  const { log } = kind.store;
  const { epoch } = log;
  if (options.from.epoch !== epoch) throw expired(formatVersion(options.from));
  const follower = new Follower(log, filterOf(reading, options), options.from.sequence, signal);
  const wasIncluded = new Map(reading.clusters().map((name) => [name, reading.includes(name)]));
  const hasChangedVersion = (): boolean =>
    reading.clusters().some((name) => wasIncluded.get(name) === !reading.includes(name)) ||
    [...wasIncluded].some(([name, was]) => was && !reading.includes(name));

  async function* changes(): AsyncGenerator<Changes> {
    const endsAt = Date.now() + options.lifeMs;
    for (let isOver = false, checkAt = 0; !isOver && !signal.aborted;) {
      const events = await follower.take(Math.min(CHECK_MS, endsAt - Date.now()));
      // Read before the events are sent, so that a bookmark is never ahead of one that is not.
      const sequence = follower.vouchedFor;
      const isDue = Date.now() >= checkAt;
      if (isDue) checkAt = Date.now() + CHECK_MS;
      if (isDue && reading.hasOtherPermissions)
        throw new StatusError(410, 'your permissions have changed; list again');
      // Its rows are leaving the cache, though the objects are still there.
      if (reading.isSuperseded) throw new StatusError(410, 'it is no longer cached; list again');
      yield { events, vouchedFor: sequence === undefined ? undefined : { epoch, sequence } };
      if (follower.isLost && follower.vouchedFor !== undefined) {
        throw expired(formatVersion({ epoch, sequence: follower.vouchedFor }));
      }
      if (isDue && (reading.kind !== kind || hasChangedVersion()))
        throw new StatusError(410, 'the kind is now read at another version');
      isOver = Date.now() >= endsAt;
    }
  }
  return changes();
}
