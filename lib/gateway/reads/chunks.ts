import { setImmediate } from 'node:timers/promises';
import type { Copy } from '@/lib/gateway/wire/presenter';
import type { Copier } from './copier';
import type { Snapshot } from './snapshot';

const CHUNK_BYTES = 512 * 1024;

/** Other requests get their turn after this long. */
const TURN_MS = 10;

const LIVE_READS_AT_ONCE = 8;

/** Some of a snapshot's objects as chunks of text, each made only when the last has been taken. */
export async function* chunksOf(
  snapshot: Snapshot,
  [from, to]: [number, number],
  copier: Copier,
  write: (copy: Copy) => Buffer[],
): AsyncGenerator<Buffer> {
  for (let position = from; position < to;) {
    const parts: Buffer[] = [];
    if (copier.readsLive) {
      const length = Math.min(LIVE_READS_AT_ONCE, to - position);
      const copies = Array.from({ length }, () => copier.whole(snapshot.at(position++)));
      for (const copy of await Promise.all(copies)) if (copy) parts.push(...write(copy));
    } else {
      const deadline = performance.now() + TURN_MS;
      for (let bytes = 0; position < to && bytes < CHUNK_BYTES && performance.now() < deadline;) {
        const copy = copier.copy(snapshot.at(position++));
        bytes += copy.json.length;
        parts.push(...write(copy));
      }
    }
    if (parts.length > 0) yield Buffer.concat(parts);
    if (position < to) await setImmediate();
  }
}
