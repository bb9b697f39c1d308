import { compareText } from '@/lib/kube/text';
import type { KeyCounts } from './key-counts';
import type { EtcdClient } from './client';
import { TooLargeError } from './grpc';
import { rangeUnder, type Entry, type KeyRange } from './messages';
import type { StoreKey } from './store-layout';

/** Key prefixes that are read together, at one revision. */
export interface RangeRead {
  prefixes: StoreKey[];
  ranges: KeyRange[];
}

const KEYS_PER_PAGE = 500;

/** Half of what etcd allows in one transaction by default. */
const RANGES_PER_REQUEST = 64;

/**
 * Plans few requests that read exactly the wanted prefixes. Adjacent prefixes share a range, small
 * ranges share a request, and a prefix without keys is left out.
 */
export function planReads(keyCounts: KeyCounts, wanted: ReadonlySet<StoreKey>): RangeRead[] {
  const occupied = [...keyCounts.byPrefix.values()].filter(({ keys }) => keys > 0);
  const reads: RangeRead[] = [];
  let keysPlanned = 0;
  let isAdjacent = false;
  for (const { prefix, keys } of occupied.sort((a, b) => compareText(a.prefix, b.prefix))) {
    if (!wanted.has(prefix)) {
      isAdjacent = false;
      continue;
    }
    let read = reads.at(-1);
    const lacksRoom = !isAdjacent && read?.ranges.length === RANGES_PER_REQUEST;
    if (!read || lacksRoom || keysPlanned + keys > KEYS_PER_PAGE) {
      reads.push((read = { prefixes: [], ranges: [] }));
      keysPlanned = 0;
      isAdjacent = false;
    }
    if (isAdjacent) read.ranges.at(-1)![1] = rangeUnder(prefix)[1];
    else read.ranges.push(rangeUnder(prefix));
    read.prefixes.push(prefix);
    keysPlanned = keysPlanned + keys;
    isAdjacent = true;
  }
  return reads;
}

/**
 * Yields the entries in pages, all at the given revision or else at the revision of the first page.
 */
export async function* runRead(
  client: EtcdClient,
  read: RangeRead,
  revision: number | undefined,
  signal: AbortSignal,
): AsyncGenerator<{ entries: Entry[]; revision: number }> {
  let pending = read.ranges;
  let limit = KEYS_PER_PAGE;
  while (pending.length > 0) {
    const asked = limit < KEYS_PER_PAGE ? pending.slice(0, 1) : pending;
    const reply = await client.range(asked, { limit, revision }, signal).catch((error: unknown) => {
      if (!(error instanceof TooLargeError) || limit === 1) throw error;
      limit = Math.ceil(limit / 10);
    });
    if (!reply) continue;
    revision ??= reply.revision;
    const remainders = reply.ranges.flatMap(({ entries, hasMore }, index): KeyRange[] =>
      hasMore ? [[`${entries.at(-1)!.key}\0`, asked[index]![1]]] : [],
    );
    pending = [...remainders, ...pending.slice(asked.length)];
    yield { entries: reply.ranges.flatMap(({ entries }) => entries), revision };
  }
}
