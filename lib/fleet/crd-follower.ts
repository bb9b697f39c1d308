import type { EventLog } from '@/lib/storage/event-log';
import type { Member } from './member';

/** Has a cluster repeat its discovery when one of its CRDs has changed. */
export class CrdFollower {
  private seen = 0;

  catchUp(log: EventLog, members: ReadonlyMap<string, Member>): void {
    const entries = log.since(this.seen);
    this.seen = log.latest;
    const changed = entries
      ?.filter(({ origin, after }) => {
        if (origin !== 'sync' || !after) return origin === 'watch' || origin === 'relist';
        // It may have been made between discovery and the first list.
        return !members.get(after.row.cluster)?.catalog?.resources.has(after.row.name);
      })
      .map(({ before, after }) => (after ?? before)!.row.cluster);
    for (const name of new Set(changed ?? members.keys())) members.get(name)?.rediscover();
  }
}
