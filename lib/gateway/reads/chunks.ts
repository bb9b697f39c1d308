import { nextTurn, TURN_MS } from '@/lib/async/event-loop';
import type { Copy } from '@/lib/gateway/wire/presenter';
import { type CachedObject, type Page } from './cache';
import type { Copier } from './copier';

const CHUNK_BYTES = 512 * 1024;

const LIVE_READS_AT_ONCE = 8;

/** A page's objects as chunks of text, each made only when the last has been taken. */
export async function* chunksOf(
  { batches }: Page,
  copier: Copier,
  write: (copy: Copy) => Buffer[],
  /** For an object that can be written without a copy. */
  writeBriefly?: (cached: CachedObject) => Buffer[] | undefined,
): AsyncGenerator<Buffer> {
  for await (const batch of batches) {
    for (let at = 0; at < batch.length;) {
      const parts: Buffer[] = [];
      const deadline = performance.now() + TURN_MS;
      for (
        let bytes = 0;
        at < batch.length && bytes < CHUNK_BYTES && performance.now() < deadline;
      ) {
        const brief = writeBriefly?.(batch[at]!);
        if (brief) {
          parts.push(...brief);
          at++;
          continue;
        }
        const ready = copier.fromCache(batch[at]!);
        const next = batch.slice(at, (at += ready ? 1 : LIVE_READS_AT_ONCE));
        const copies = ready
          ? [ready]
          : await Promise.all(next.map((cached) => copier.whole(cached)));
        for (const copy of copies) {
          bytes += copy?.json.length ?? 0;
          if (copy) parts.push(...write(copy));
        }
      }
      if (parts.length > 0) yield Buffer.concat(parts);
      await nextTurn();
    }
  }
}
