import { once } from 'node:events';
import { MessageChannel, Worker } from 'node:worker_threads';
import { buildSync } from 'esbuild';
import { expect, onTestFinished, test } from 'vitest';
import { Channel } from './channel';

function connect(handlers) {
  const { port1, port2 } = new MessageChannel();
  onTestFinished(() => port1.close());
  new Channel(port2, handlers);
  return new Channel(port1, {});
}

test('calls start in the order in which they were made, whether or not they are answered', async () => {
  const started = [];
  const channel = connect({ note: (value) => started.push(value) });
  const first = channel.ask('note', [1]);
  channel.tell('note', 2);
  const third = channel.ask('note', [3]);
  expect([await first, await third, started]).toEqual([1, 3, [1, 2, 3]]);
});

test('the buffers of a call move to the other thread, and those of the next are copied', async () => {
  const channel = connect({ size: (buffer) => buffer.byteLength });
  const moved = new ArrayBuffer(8);
  const copied = new ArrayBuffer(4);
  const sizes = [channel.ask('size', [moved], [moved]), channel.ask('size', [copied])];
  expect([moved.byteLength, copied.byteLength]).toEqual([0, 4]);
  expect(await Promise.all(sizes)).toEqual([8, 4]);
});

test('closing fails the calls that are waiting', async () => {
  const channel = connect({ hang: () => new Promise(() => undefined) });
  const call = channel.ask('hang', []);
  channel.close();
  await expect(call).rejects.toThrow('The worker has ended.');
});

test('a handler that throws ends its worker with the error, and its caller gets no details', async () => {
  const contents = `
    import { parentPort } from 'node:worker_threads';
    import { Channel } from './channel';
    new Channel(parentPort, { fail() { throw new Error('the details'); } });`;
  const stdin = { contents, resolveDir: import.meta.dirname };
  const { outputFiles } = buildSync({ stdin, bundle: true, platform: 'node', write: false });
  const worker = new Worker(outputFiles[0].text, { eval: true });
  const crash = once(worker, 'error');
  await expect(new Channel(worker, {}).ask('fail', [])).rejects.toThrow(
    "The other thread failed; the server's log has the cause.",
  );
  expect(await crash).toMatchObject([{ message: 'the details' }]);
});
