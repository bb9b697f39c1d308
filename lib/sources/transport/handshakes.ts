import http, { type IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { WebSocket } from 'ws';
import type { Handshake, RawResponse } from './network';

function responseOf(response: IncomingMessage): RawResponse {
  const { statusCode: status = 0, headers } = response;
  const body = response.on('error', () => undefined);
  return { status, headers, body, isComplete: () => response.complete };
}

/** For any protocol that the request's own headers ask for. Its bytes are left to the caller. */
export function rawHandshake(onUpgrade: (socket: Duplex) => void): Handshake {
  return (socket, { method, path, headers }) =>
    new Promise((resolve, reject) => {
      http
        .request({ createConnection: () => socket, method, path, headers })
        .on('error', reject)
        .once('response', (response) => resolve(responseOf(response)))
        .once('upgrade', (response, _, head) => {
          socket.unshift(head);
          onUpgrade(socket);
          resolve(responseOf(response));
        })
        .end();
    });
}

/** `onOpen` is called before the first message can arrive. */
export function webSocketHandshake(
  protocol: string,
  onOpen: (webSocket: WebSocket, socket: Duplex) => void,
): Handshake {
  return (socket, { path, headers }) =>
    new Promise((resolve, reject) => {
      // The socket is connected and has its TLS already, so only the URL's path matters.
      const webSocket = new WebSocket(`ws://${headers.host}${path}`, protocol, {
        createConnection: () => socket,
        headers,
        perMessageDeflate: false,
        // Masks keep a web page from choosing the bytes that a proxy sees, which is no concern here.
        generateMask: (mask) => void mask.fill(0),
      });
      webSocket
        .on('error', reject)
        .once('unexpected-response', (_, response) => resolve(responseOf(response)))
        .once('upgrade', (response) =>
          webSocket.once('open', () => {
            onOpen(webSocket, socket);
            resolve(responseOf(response));
          }),
        );
    });
}
