import { createParser } from 'eventsource-parser';
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { request, type IncomingMessage } from 'node:http';
import type { Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import type { Fleetglass } from './fleetglass';

export interface Subscription {
  topic: string;
  request?: object;
}

export interface Viewer {
  /** What the server has sent so far, as it came over the network. */
  readonly bytes: number;
  close(): void;
}

/** Opens a stream as a tab does, and resolves once each subscription has had its first event. */
export async function openViewer(
  { url, token }: Fleetglass,
  subscriptions: Subscription[],
): Promise<Viewer> {
  const headers = {
    authorization: `Bearer ${token}`,
    'content-type': 'application/json',
    'accept-encoding': 'gzip',
  };
  const asked = request(`${url}/api/stream`, { method: 'POST', headers, agent: false });
  asked.end(JSON.stringify({ subscriptions, patches: true }));
  const [response] = (await once(asked, 'response')) as [IncomingMessage];
  assert.equal(response.statusCode, 200);
  const viewer = { bytes: 0, close: () => void response.destroy() };
  const waiting = new Set(subscriptions.keys());
  await new Promise<void>((resolve, reject) => {
    const parser = createParser({
      onEvent({ event, data }) {
        if (event === 'failure') reject(new Error(`A subscription failed: ${data}`));
        waiting.delete((JSON.parse(data) as { id: number }).id);
        if (waiting.size === 0) resolve();
      },
    });
    const isCompressed = response.headers['content-encoding'] === 'gzip';
    response.on('error', reject).on('data', (chunk: Buffer) => (viewer.bytes += chunk.length));
    const text: Readable = isCompressed ? response.pipe(createGunzip()) : response;
    text.on('data', (chunk: Buffer) => waiting.size > 0 && parser.feed(chunk.toString('latin1')));
  });
  return viewer;
}
