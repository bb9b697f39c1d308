const CHUNK_BYTES = 128 * 1024;

/** On a slow connection chunks are passed on as they come, so that the list is seen to progress. */
const LONGEST_HOLD_MS = 100;

/**
 * Joins the chunks of a list, which TLS delivers 16 KiB at a time. Of chunks so small, each third
 * object would span two, and passing them along would cost as much as finding the objects.
 */
export async function* coalesced(body: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  const held: Buffer[] = [];
  let size = 0;
  let dueAt = 0;
  for await (const chunk of body) {
    held.push(chunk);
    size += chunk.length;
    if (size < CHUNK_BYTES && performance.now() < dueAt) continue;
    yield Buffer.concat(held.splice(0));
    size = 0;
    dueAt = performance.now() + LONGEST_HOLD_MS;
  }
  if (size > 0) yield Buffer.concat(held);
}
