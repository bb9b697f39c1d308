import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { Caller } from '@/lib/access/caller';
import { onAbort } from '@/lib/async/lifetime';
import { refusalAnswer, type Answer } from '@/lib/gateway/wire/answer';
import { StatusError, toStatusError } from '@/lib/gateway/wire/status';
import type { Runtime } from '@/lib/runtime/runtime';
import { SourceError } from '@/lib/sources/source-error';
import { readBodyBytes } from './body';
import { isUpgrade } from './upgrades';

const KEEP_ALIVE_MS = 30_000;

/**
 * Serves /k8s without Next.js, which would rewrite some paths and cannot hold a list back for a
 * slow reader as a socket does. The request has passed the auth middleware.
 */
export async function serveKubeApi(
  request: IncomingMessage,
  response: ServerResponse,
  caller: Caller,
  { gateway, streams, explain }: Runtime,
): Promise<void> {
  const lifetime = new AbortController();
  const { signal } = lifetime;
  response.once('close', () => lifetime.abort());
  const answer = await gateway.answer(request.url!, {
    caller,
    signal,
    method: request.method ?? 'GET',
    header: (name) => request.headers[name]?.toString(),
    body: () => readBodyBytes(request),
    canUpgrade: isUpgrade(request),
    admitStream: () => void onAbort(streams.admit(caller, signal).signal, () => lifetime.abort()),
  });
  if (answer.tunnel) return join(request.socket, response, answer, answer.tunnel);
  // A body that fails has already broken the connection. A client that leaves is no failure.
  await send(response, answer).catch((error: NodeJS.ErrnoException) => {
    const isExpected =
      error instanceof SourceError ||
      error instanceof StatusError ||
      error.code === 'ERR_STREAM_PREMATURE_CLOSE';
    if (!isExpected) toStatusError(error, explain);
  });
}

export function refuseAsKubernetes(
  response: ServerResponse,
  error: unknown,
  runtime: Runtime,
): void {
  void send(response, refusalAnswer(toStatusError(error, runtime.explain)));
}

/** Each side is read only as fast as the other takes it. */
function join(client: Socket, response: ServerResponse, answer: Answer, tunnel: Duplex): void {
  if (tunnel.destroyed) return void client.destroy();
  response.writeHead(answer.status, answer.headers).flushHeaders();
  // A laptop that vanishes would keep its place until the cluster's idle timeout.
  client.setKeepAlive(true, KEEP_ALIVE_MS);
  client.pipe(tunnel).pipe(client);
  // What the cluster sent before it closed is still delivered. If we closed it, nothing more is.
  tunnel.once('close', () => (tunnel.readableEnded ? client.destroySoon() : client.destroy()));
}

async function send(response: ServerResponse, { status, headers, body }: Answer): Promise<void> {
  response.writeHead(status, {
    'cache-control': 'no-store',
    'x-accel-buffering': 'no',
    ...headers,
  });
  if (typeof body === 'string' || body instanceof Uint8Array) return void response.end(body);
  response.flushHeaders();
  await pipeline(body, response);
}
