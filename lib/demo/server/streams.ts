import type { IncomingMessage } from 'node:http';
import { createInterface } from 'node:readline';
import { PassThrough, type Duplex } from 'node:stream';
import { WebSocketServer, type WebSocket } from 'ws';
import { SimulatedContainer } from '@/lib/demo/shell/container';
import { runPrompt } from '@/lib/demo/shell/prompt';
import { SCRIPT_ANSWERS } from '@/lib/demo/shell/scripts';
import { printed, SimulatedShell, type Outcome } from '@/lib/demo/shell/shell';
import { podContainers } from '@/lib/kube/containers';
import { HANG_UP } from '@/lib/streaming/scripts/hang-up';
import { COMMAND_PROLOGUE, SHELL_STARTED } from '@/lib/streaming/scripts/script';
import type { ApiServer } from './api-server';

const POD_STREAM = /^\/api\/v1\/namespaces\/([^/]+)\/pods\/([^/]+)\/(exec|attach|portforward)$/;

const STDIN = 0;
const STDOUT = 1;
const STDERR = 2;
const STATUS = 3;

const webSockets = new WebSocketServer({ noServer: true, clientTracking: false });

type Send = (channel: number, bytes: string | Buffer) => void;

/** Serves a pod's exec, attach and port-forward over WebSocket, from a simulated container. */
export function serveStream(
  api: ApiServer,
  request: IncomingMessage,
  socket: Duplex,
  head: Buffer,
): void {
  const { pathname, searchParams: query } = new URL(request.url!, 'http://127.0.0.1');
  const [, namespace = '', name = '', subresource] =
    POD_STREAM.exec(pathname.slice(api.prefix.length)) ?? [];
  const pod = api.store.get('pods', namespace, name);
  const wanted = query.get('container');
  const found = pod && podContainers(pod).find((one) => !wanted || one.name === wanted);
  const isAuthorized = request.headers.authorization === `Bearer ${api.token}`;
  socket.on('error', () => undefined);
  if (!isAuthorized || !found) {
    const status = isAuthorized ? '404 Not Found' : '401 Unauthorized';
    return void socket.end(`HTTP/1.1 ${status}\r\ncontent-length: 0\r\n\r\n`);
  }
  webSockets.handleUpgrade(request, socket, head, (webSocket) => {
    webSocket.on('error', () => undefined);
    const send: Send = (channel, bytes) =>
      webSocket.send(Buffer.concat([Buffer.of(channel), Buffer.from(bytes)]));
    if (subresource === 'portforward') return servePage(webSocket, send, name);
    if (subresource === 'attach')
      return send(STDOUT, 'A simulated container prints nothing here. Its log has its lines.\n');
    void serveExec(webSocket, send, new SimulatedContainer(pod, found), query);
  });
}

function servePage(webSocket: WebSocket, send: Send, pod: string): void {
  // Each channel begins with two bytes for the port.
  for (const channel of [0, 1]) send(channel, Buffer.alloc(2));
  webSocket.once('message', () => {
    const text = `This is the simulated pod ${pod} of the Fleetglass demo.\n`;
    send(0, `HTTP/1.1 200 OK\r\ncontent-type: text/plain\r\nconnection: close\r\n\r\n${text}`);
    webSocket.close();
  });
}

async function serveExec(
  webSocket: WebSocket,
  send: Send,
  container: SimulatedContainer,
  query: URLSearchParams,
): Promise<void> {
  const input = new PassThrough();
  webSocket.on('message', (frame: Buffer) => frame[0] === STDIN && input.write(frame.subarray(1)));
  webSocket.once('close', () => input.end());
  const shell = new SimulatedShell(container);
  const command = query.getAll('command');
  const [, flag, script = '', name = '', path = ''] = command;
  const answer = SCRIPT_ANSWERS.get(name);
  if (answer || name === HANG_UP.name) send(STDOUT, `${SHELL_STARTED}\n`);

  async function run(): Promise<Outcome> {
    if (answer) return answer(container, shell.resolve(path));
    if (name === HANG_UP.name) {
      // It reads what to end, and then waits for a line that says when.
      for await (const line of createInterface({ input })) if (!line.trim()) break;
    } else if (query.get('tty') === 'true') {
      await runPrompt(shell, container.pod.metadata.name, input, (text) => send(STDOUT, text));
    } else {
      return flag === '-c'
        ? shell.runLine(script.replace(COMMAND_PROLOGUE, ''))
        : shell.run(command);
    }
    return printed('');
  }
  const { stdout, stderr, exitCode } = await run();
  send(STDOUT, stdout);
  send(STDERR, stderr);
  const causes = [{ reason: 'ExitCode', message: `${exitCode}` }];
  const failure = { status: 'Failure', reason: 'NonZeroExitCode', details: { causes } };
  send(STATUS, JSON.stringify(exitCode === 0 ? { status: 'Success' } : failure));
  webSocket.close();
}
