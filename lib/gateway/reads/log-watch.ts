import { anyChange, onChange, Revision, waitUntil } from '@/lib/async/changes';
import { expired, formatVersion } from '@/lib/gateway/wire/resource-version';
import { StatusError } from '@/lib/gateway/wire/status';
import type { Changes, WatchOptions } from './cache';
import type { ResourceRead } from './resource-read';
import { filterOf } from './selection';
import { WatchQueue } from './watch-queue';

/** A quiet watch reports its position this often, so that its bookmarks are never much older. */
const QUIET_MS = 15_000;
/** Checking whether a watch is still valid goes over every cluster. */
const CHECK_GAP_MS = 1000;

/** The changes in this replica's own log. It throws 410 once it can no longer give all that was asked for. */
export function watchLog(
  read: ResourceRead,
  options: WatchOptions,
  signal: AbortSignal,
): AsyncIterable<Changes> {
  const { readers } = read;
  const { clock } = readers;
  const reader = read.reader();
  const { epoch } = reader.objectLog;
  if (options.from.epoch !== epoch) throw expired(formatVersion(options.from));
  const queue = new WatchQueue(
    reader,
    filterOf(read, reader, options),
    options.from.sequence,
    signal,
  );

  const wasIncluded = new Map(read.clusters().map((name) => [name, read.includes(name)]));
  const hasChangedVersion = (): boolean =>
    read.reader().objectLog.epoch !== epoch ||
    read.clusters().some((name) => wasIncluded.get(name) === !read.includes(name)) ||
    [...wasIncluded].some(([name, was]) => was && !read.includes(name));

  const checks = new Revision();
  const stateChanges = anyChange(readers.stateChanges, read.caller.permissions.changes);
  onChange(stateChanges, { gapMs: CHECK_GAP_MS, clock, signal }, () => checks.raise());
  clock.every(Math.min(readers.refreshMs, QUIET_MS), signal, () => checks.raise());

  async function* changes(): AsyncGenerator<Changes> {
    const endsAt = clock.now() + options.lifeMs;
    const wakeUps = anyChange(queue.changes, checks);
    let checked = -1;
    do {
      const hasWork = (): boolean => queue.hasNews || checks.value !== checked;
      await waitUntil(hasWork, {
        changes: wakeUps,
        clock,
        signal,
        timeoutMs: endsAt - clock.now(),
      });
      const { isLost } = queue;
      const { events, sequence } = queue.take();
      const isCheckDue = checks.value !== checked;
      checked = checks.value;
      if (isCheckDue) read.keepCached();
      if (isCheckDue && read.hasOtherPermissions)
        throw new StatusError(410, 'your permissions have changed; list again');
      // Its rows are leaving the cache, though the objects are still there.
      if (read.isNoLongerCached) throw new StatusError(410, 'it is no longer cached; list again');
      yield { events, bookmarkAt: { epoch, sequence } };
      if (isLost) throw expired(formatVersion({ epoch, sequence }));
      if (isCheckDue && hasChangedVersion())
        throw new StatusError(410, 'the kind is now read at another version');
    } while (!signal.aborted && clock.now() < endsAt);
  }
  return changes();
}
