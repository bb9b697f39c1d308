import { once } from 'node:events';
import { createServer, get } from 'node:http';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { testSignal } from '@/e2e/support/local-fleet';
import { listenUntil } from '@/e2e/support/servers/proxies';
import { dropIfStalled } from './stalled-readers';

async function exchange() {
  const server = createServer();
  const asked = get(`http://${await listenUntil(server, testSignal())}`, { agent: false });
  // A reader that takes nothing never notices that its socket was closed.
  onTestFinished(() => void asked.destroy());
  const [, response] = await once(server, 'request');
  dropIfStalled(response, 50);
  const quiet = once(response.socket, 'timeout');
  response.flushHeaders();
  const [answer] = await once(asked, 'response');
  return { response, quiet, answer: answer.on('error', () => undefined) };
}

test('a reader that takes nothing loses its socket, even after a quiet time and an end', async () => {
  const { response, quiet } = await exchange();
  const { socket } = response;
  await quiet;
  response.end(Buffer.alloc(64 * 1024 * 1024));
  await expect.poll(() => socket.destroyed).toBe(true);
});

test('an answer that is merely quiet stays open', async () => {
  const { response, quiet, answer } = await exchange();
  await quiet;
  response.end('at last');
  expect(await text(answer)).toBe('at last');
});
