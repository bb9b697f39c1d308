import { compareText } from '@/lib/kube/text';
import type { KeyCounts } from './key-counts';
import type { EtcdClient } from './client';
import { TooLargeError } from './grpc';
import { rangeUnder, type Entry, type KeyRange } from './messages';
import type { StoreKey } from './store-layout';

/** Some shelves that are read together, at one revision. */
export interface RangeRead {
  prefixes: StoreKey[];
  ranges: KeyRange[];
}

const KEYS_PER_PAGE = 500;

/** Half of what etcd allows in one transaction by default. */
const RANGES_PER_REQUEST = 64;

/**
 * Few requests that read these shelves and no others. Neighbours share a range, small ranges share
 * a request, and a shelf without keys is left out.
 */
export function planReads(census: KeyCounts, wanted: ReadonlySet<StoreKey>): RangeRead[] {
  const occupied = [...census.byPrefix.values()].filter(({ keys }) => keys > 0);
  const errands: RangeRead[] = [];
  let keysPlanned = 0;
  let isAdjacent = false;
  for (const { prefix, keys } of occupied.sort((a, b) => compareText(a.prefix, b.prefix))) {
    if (!wanted.has(prefix)) {
      isAdjacent = false;
      continue;
    }
    let errand = errands.at(-1);
    const lacksRoom = !isAdjacent && errand?.ranges.length === RANGES_PER_REQUEST;
    if (!errand || lacksRoom || keysPlanned + keys > KEYS_PER_PAGE) {
      errands.push((errand = { prefixes: [], ranges: [] }));
      keysPlanned = 0;
      isAdjacent = false;
    }
    if (isAdjacent) errand.ranges.at(-1)![1] = rangeUnder(prefix)[1];
    else errand.ranges.push(rangeUnder(prefix));
    errand.prefixes.push(prefix);
    keysPlanned = keysPlanned + keys;
    isAdjacent = true;
  }
  return errands;
}

/** The entries of an errand in pages, all at the given revision or else at that of the first. */
export async function* runRead(
  client: EtcdClient,
  errand: RangeRead,
  revision: number | undefined,
  signal: AbortSignal,
): AsyncGenerator<{ entries: Entry[]; revision: number }> {
  let pending = errand.ranges;
  let limit = KEYS_PER_PAGE;
  while (pending.length > 0) {
    const asked = limit < KEYS_PER_PAGE ? pending.slice(0, 1) : pending;
    const reply = await client.range(asked, { limit, revision }, signal).catch((error: unknown) => {
      if (!(error instanceof TooLargeError) || limit === 1) throw error;
      limit = Math.ceil(limit / 10);
    });
    if (!reply) continue;
    revision ??= reply.revision;
    const rests = reply.ranges.flatMap(({ entries, hasMore }, index): KeyRange[] =>
      hasMore ? [[`${entries.at(-1)!.key}\0`, asked[index]![1]]] : [],
    );
    pending = [...rests, ...pending.slice(asked.length)];
    yield { entries: reply.ranges.flatMap(({ entries }) => entries), revision };
  }
}
