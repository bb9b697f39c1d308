import { hash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { matches } from '@/lib/query/filter';
import { sumOf } from '@/lib/scatter/aggregate';
import type { ObjectState } from '@/lib/storage/object-state';
import { filterOf, type Bucket, type KindScan } from './ranking';

const MOST_KEPT = 4096;
const MOST_ROWS = 4_000_000;

interface Known {
  /** The place in the kind's row log up to which the buckets are right. */
  sequence: number;
  moves: number;
  holdsUntil: number;
  buckets: Omit<Bucket, 'reader'>[];
}

/**
 * The rows of each kind that recent searches matched. Few changes concern a given search, so an
 * open one tests only the rows that have changed, and scans a kind again when one of them matches.
 */
export class KnownMatches {
  private readonly known = new LRUCache<string, Known>({
    max: MOST_KEPT,
    maxSize: MOST_ROWS,
    sizeCalculation: ({ buckets }) => 1 + sumOf(buckets, ({ slots }) => slots.length),
  });

  /** The buckets as they are now, unless it takes a scan to know them. */
  find(scan: KindScan): Bucket[] | undefined {
    const { reader, expiry } = scan;
    const known = this.known.get(keyOf(scan));
    if (!known || known.moves !== reader.moves || known.holdsUntil <= reader.openedAt)
      return undefined;
    const filter = filterOf(scan);
    const isMatch = (state: ObjectState | undefined): boolean =>
      state !== undefined && reader.isVisible(state.row) && matches(filter, state.row);
    const entries = reader.rowLog.since(known.sequence);
    if (!entries || entries.some(({ before, after }) => isMatch(before) || isMatch(after)))
      return undefined;
    expiry.note(known.holdsUntil);
    known.holdsUntil = expiry.at;
    known.sequence = reader.rowLog.latest;
    return known.buckets.map((bucket) => ({ ...bucket, reader }));
  }

  /** The buckets must be right at this moment. */
  keep(scan: KindScan, buckets: Bucket[]): void {
    const { reader, expiry } = scan;
    this.known.set(keyOf(scan), {
      sequence: reader.rowLog.latest,
      moves: reader.moves,
      holdsUntil: expiry.at,
      buckets: buckets.map(({ score, slots }) => ({ score, slots })),
    });
  }
}

function keyOf({ reader, meaning }: KindScan): string {
  return hash('sha256', `${reader.key} ${meaning}`, 'base64');
}
