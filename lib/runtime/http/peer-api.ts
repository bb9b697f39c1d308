import { once } from 'node:events';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { OPERATOR } from '@/lib/access/caller';
import type { Runtime } from '@/lib/runtime/runtime';
import { END, PEER_HEADER, PEER_PATH, HEARTBEAT_MS, type PeerCall } from '@/lib/shards/protocol';
import { readBodyBytes } from './body';

/**
 * Answers another replica. Only its ticket authenticates it, and no cookie, origin or host name
 * does.
 */
export async function servePeer(
  request: IncomingMessage,
  response: ServerResponse,
  runtime: Runtime | undefined,
): Promise<void> {
  if (!runtime) return void response.writeHead(503).end();
  const { shards } = runtime;
  const { team } = runtime.auth;
  const name = request.url!.slice(PEER_PATH.length);
  const cipher = runtime.encryption?.accept(name, request.headers[PEER_HEADER]?.toString());
  if (!cipher) return void response.writeHead(401).end();
  const call = JSON.parse(cipher.open(await readBodyBytes(request))) as PeerCall;
  // This replica runs with `--auth token`. It would take the user for the operator, who sees
  // everything.
  if (call.user && !team) return void response.writeHead(403).end();

  const lifetime = new AbortController();
  const { signal } = lifetime;
  if (response.destroyed) return;
  response.once('close', () => lifetime.abort());
  response.writeHead(200, { 'content-type': 'application/octet-stream' });
  runtime.fleet.clock.every(
    HEARTBEAT_MS,
    signal,
    () => response.writableEnded || response.writableNeedDrain || response.write('\n'),
  );
  const caller = call.user ? team!.callerFor(call.user) : OPERATOR;
  const lineOf = (text: string): string => `${cipher.close(text).toString('base64')}\n`;
  for await (const line of shards.answer(name, call, caller, signal)) {
    if (!response.write(lineOf(JSON.stringify(line)))) await once(response, 'drain', { signal });
  }
  response.end(lineOf(END));
}
