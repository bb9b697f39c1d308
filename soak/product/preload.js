// Loaded with --import into every thread of the command, so the product needs no hook for the soak.
import { createHook } from 'node:async_hooks';
import { subscribe } from 'node:diagnostics_channel';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { basename } from 'node:path';
import * as threads from 'node:worker_threads';

/** @typedef {import('node:net').Socket} Socket */

const SLEPT = 'soak: milliseconds slept';

/** @type {Set<{ _destroyed?: boolean }>} Node's own count leaves out timers that are unref'd. */
const timers = new Set();
createHook({ init: (_, type, __, timer) => type === 'Timeout' && timers.add(timer) }).enable();
setInterval(forgetEndedTimers, 5000).unref();

function forgetEndedTimers() {
  for (const timer of timers) if (timer._destroyed) timers.delete(timer);
}

function measure() {
  forgetEndedTimers();
  // Buffers that one collection frees are counted until the next.
  globalThis.gc?.();
  globalThis.gc?.();
  const { heapUsed, external } = process.memoryUsage();
  return { bytes: heapUsed + external, timers: timers.size };
}

// On a sleeping machine, timers stop while the wall clock keeps running.
if (threads.isMainThread) threads.setEnvironmentData(SLEPT, new SharedArrayBuffer(4));
const slept = new Int32Array(/** @type {SharedArrayBuffer} */ (threads.getEnvironmentData(SLEPT)));
const realNow = Date.now;
Date.now = () => realNow() + Atomics.load(slept, 0);
globalThis.Date = new Proxy(Date, {
  construct: (real, given, made) =>
    Reflect.construct(real, given.length > 0 ? given : [Date.now()], made),
});

// The main thread opens the channel before any worker starts, so it misses no message.
const channel = new threads.BroadcastChannel('soak');
channel.unref();

function serveCommands() {
  /** @type {Map<number, threads.Worker>} */
  const workers = new Map();
  /** @type {Map<number, string>} */
  const names = new Map();
  process.on('worker', (worker) => {
    const id = worker.threadId;
    workers.set(id, worker);
    worker.once('exit', () => [workers, names].forEach((map) => map.delete(id)));
  });
  channel.onmessage = ({ data: { id, name, usage } }) => {
    if (usage) workers.get(id)?.emit('measured', usage);
    else if (workers.has(id)) names.set(id, name);
  };

  /** @type {Set<Socket>} */
  const clients = new Set();
  subscribe('net.server.socket', (message) => {
    const { socket } = /** @type {{ socket: Socket }} */ (message);
    clients.add(socket.once('close', () => clients.delete(socket)));
  });

  /** @type {Record<string, (argument: string) => unknown>} */
  const commands = {
    threads: () => [...names].map(([id, name]) => ({ id, name })),
    kill: (id) => workers.get(Number(id))?.terminate(),
    crash: (id) => channel.postMessage({ crash: Number(id) }),
    sleep: (milliseconds) => Atomics.add(slept, 0, Number(milliseconds)),
    blocked: () =>
      [...clients].filter((one) => one.writableLength > 0).map((one) => one.remotePort),
    async measure() {
      const all = [{ name: 'main', ...measure() }];
      for (const [id, worker] of workers) {
        if (!names.has(id)) continue;
        channel.postMessage({ measure: id });
        all.push({ name: names.get(id), ...(await once(worker, 'measured'))[0] });
      }
      return { threads: all, residentBytes: process.memoryUsage.rss() };
    },
  };
  const server = createServer(async ({ url = '' }, response) => {
    const [, name = '', argument = ''] = url.split('/');
    const answer = await commands[name]?.(argument);
    response.setHeader('connection', 'close').end(JSON.stringify(answer ?? null));
  });
  server.listen(Number(process.env.SOAK_CONTROL_PORT), '127.0.0.1').unref();
}

if (threads.isMainThread) {
  serveCommands();
} else {
  const id = threads.threadId;
  channel.onmessage = ({ data }) => {
    if (data.crash === id) throw new Error('The soak has crashed this thread.');
    if (data.measure === id) channel.postMessage({ id, usage: measure() });
  };
  channel.postMessage({ id, name: basename(process.argv[1] ?? '', '-worker.js') });
}
