import { once } from 'node:events';
import { createServer, request, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import type { Topic } from '@/components/data/stream-reader';

/** A reverse proxy on loopback that can hold back, or answer by itself, the event stream. */
export interface Proxy {
  url: string;
  /** Nothing of a stream passes while this is set, as with a proxy that buffers. */
  buffers: boolean;
  answerStream?: (topics: Topic[], response: ServerResponse) => void;
  openStreams: number;
  stop(): void;
}

export async function startProxy(target: string): Promise<Proxy> {
  const server = createServer(async (incoming, response) => {
    const { method, url, headers } = incoming;
    const body = await buffer(incoming).catch(() => null);
    if (!body || response.destroyed) return;
    const isStream = url === '/api/stream';
    if (isStream) {
      proxy.openStreams++;
      response.on('close', () => proxy.openStreams--);
      if (proxy.answerStream) {
        return proxy.answerStream(JSON.parse(body.toString()).subscriptions, response);
      }
    }
    const outgoing = request(target + url, { method, headers, agent: false }, (answer) => {
      answer.on('error', () => response.destroy());
      if (isStream && proxy.buffers) return void answer.resume();
      answer.pipe(response.writeHead(answer.statusCode ?? 502, answer.headers));
    });
    outgoing.on('error', () => response.destroy()).end(body);
    response.on('close', () => outgoing.destroy());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const proxy: Proxy = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    buffers: false,
    openStreams: 0,
    stop: () => server.close().closeAllConnections(),
  };
  return proxy;
}
