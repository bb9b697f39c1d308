import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { type AddressInfo, createServer, type Server } from 'node:net';
import { inCheckout } from '@/e2e/support/checkout';
import { FIRST_ID } from './confinement';

export interface Relay {
  /** On this machine's loopback. */
  port: number;
  stop(): Promise<unknown>;
}

/**
 * Relays connections to a loopback port in the network namespace of a process. The relay is a
 * process of its own, so a busy test does not delay it, and it ends when this one does.
 */
export async function startRelay(pid: number, innerPort: number): Promise<Relay> {
  const listener = createServer();
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  const { port } = listener.address() as AddressInfo;
  const script = inCheckout('e2e/support/node/relay-process.js');
  const command = [process.execPath, script, String(innerPort), String(FIRST_ID)];
  const child = spawn('nsenter', [`--target=${pid}`, '--net', ...command], {
    env: { NODE_ENV: 'test', PATH: process.env.PATH },
    stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
    detached: true,
  });
  const ended = once(child, 'exit');
  try {
    child.send('listen', listener);
    const isListening = await Promise.race([once(child, 'message'), ended.then(() => false)]);
    if (!isListening) throw new Error("The relay to the node's API server did not start");
  } finally {
    listener.close();
  }
  return {
    port,
    stop() {
      child.kill('SIGKILL');
      return ended;
    },
  };
}

const HAND_OVER_LISTENER = `
  const listener = require('node:net').createServer();
  listener.listen(0, '127.0.0.1', () => process.send('listening', listener, () => process.exit()));
`;

/** A socket stays in the network namespace in which it was made, whichever process then holds it. */
export async function listenInside(pid: number): Promise<Server> {
  const command = [process.execPath, '--eval', HAND_OVER_LISTENER];
  const child = spawn('nsenter', [`--target=${pid}`, '--net', ...command], {
    env: { NODE_ENV: 'test', PATH: process.env.PATH },
    stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
  });
  const [, listener] = await Promise.race([once(child, 'message'), once(child, 'disconnect')]);
  if (!listener) throw new Error("No listener could be made in the node's network");
  return listener as Server;
}
