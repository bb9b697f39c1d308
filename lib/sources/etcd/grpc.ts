import type { IncomingHttpHeaders } from 'node:http';
import { SourceError, type FailureCode } from '@/lib/sources/source-error';
import type { ConnectionPool } from '@/lib/sources/transport/connection-pool';

/** One byte that says whether it is compressed, and four for its length. */
const HEADER_BYTES = 5;

const LARGEST_MESSAGE = 128 * 1024 * 1024;

const CODE_OF_STATUS: Record<string, FailureCode> = {
  4: 'timeout',
  7: 'forbidden',
  8: 'throttled',
  // Out of range: the revision is compacted, or lies in the future.
  11: 'expired',
  14: 'unreachable',
  16: 'unauthorized',
};

export class TooLargeError extends SourceError {}

/** Sends one message, and yields those of the answer. Throws unless that ends with the status OK. */
export async function* callGrpc(
  pool: ConnectionPool,
  path: string,
  message: Buffer,
  signal: AbortSignal,
): AsyncGenerator<Buffer> {
  const header = Buffer.alloc(HEADER_BYTES);
  header.writeUInt32BE(message.length, 1);
  const { status, headers, body } = await pool.send({
    method: 'POST',
    path,
    signal,
    body: Buffer.concat([header, message]),
    // With `hasleader`, a member that is cut off from the others refuses instead of falling silent.
    headers: { 'content-type': 'application/grpc', te: 'trailers', hasleader: 'true' },
  });
  if (!headers['content-type']?.startsWith('application/grpc')) {
    throw new SourceError('server', `the answer is HTTP ${status} without gRPC; is this etcd?`);
  }
  // A refusal may come in the headers alone.
  let ending: IncomingHttpHeaders = headers;
  body.once('trailers', (trailers: IncomingHttpHeaders) => (ending = trailers));
  yield* messagesIn(body);

  const code = ending['grpc-status'];
  if (code === undefined) throw new SourceError('unreachable', 'connection closed early');
  if (code === '0') return;
  const said = `${ending['grpc-message'] ?? ''}`.slice(0, 600) || `gRPC status ${code}`;
  throw new SourceError(CODE_OF_STATUS[`${code}`] ?? 'server', said);
}

async function* messagesIn(body: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let chunks: Buffer[] = [];
  let size = 0;
  let needed = HEADER_BYTES;
  for await (const chunk of body) {
    chunks.push(chunk);
    size += chunk.length;
    if (size < needed) continue;
    let rest = chunks.length === 1 ? chunk : Buffer.concat(chunks);
    for (;;) {
      needed = HEADER_BYTES + (rest.length < HEADER_BYTES ? 0 : rest.readUInt32BE(1));
      if (needed > LARGEST_MESSAGE) throw new TooLargeError('server', 'an answer is over 128 MiB');
      if (rest.length < needed) break;
      yield rest.subarray(HEADER_BYTES, needed);
      rest = rest.subarray(needed);
    }
    chunks = rest.length > 0 ? [rest] : [];
    size = rest.length;
  }
}
