import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Duplex } from 'node:stream';
import { ApiError } from '@/lib/api/errors';

const HEADERS = { 'content-type': 'application/json', 'cache-control': 'no-store' };

/** Closing a socket with unread input resets it, and the sender would lose the answer. */
const LINGER_MS = 1000;

function bodyOf(error: ApiError): string {
  return JSON.stringify({ error: error.detail });
}

export function refuse(response: ServerResponse, error: ApiError): void {
  if (response.headersSent) return void response.destroy();
  response.writeHead(error.status, {
    ...HEADERS,
    ...(error.status === 401 && { 'www-authenticate': 'Bearer' }),
  });
  response.end(bodyOf(error));
}

/** Next.js answers a method that a route lacks with an empty 405, and has no hook to change it. */
export function explainWrongMethod(request: IncomingMessage, response: ServerResponse): void {
  const { writeHead, end } = response;
  const route = request.url?.split('?')[0];
  let body: string | undefined;
  Object.assign(response, {
    writeHead(...args: unknown[]): unknown {
      if (args[0] === 405 && !response.hasHeader('content-type')) {
        body = bodyOf(new ApiError('wrong-method', `${route} does not take ${request.method}.`));
        response.setHeaders(new Headers(HEADERS));
      }
      return Reflect.apply(writeHead, response, args);
    },
    end: (...args: unknown[]): unknown => Reflect.apply(end, response, body ? [body] : args),
  });
}

/** Answers a request that Node could not parse, for which there is no response object. */
export function refuseUnparsed({ code }: NodeJS.ErrnoException, socket: Duplex): void {
  if (!socket.writable) return;
  const error =
    code === 'HPE_HEADER_OVERFLOW'
      ? new ApiError(
          'limit-exceeded',
          'The URL and headers are over the limit of 128 KiB. q and each selector may have 4 KiB.',
        )
      : new ApiError('bad-request', 'The request is not valid HTTP, or did not arrive in time.');
  const body = bodyOf(error);
  const fields = { ...HEADERS, 'content-length': Buffer.byteLength(body), connection: 'close' };
  const head = Object.entries(fields).map(([name, value]) => `${name}: ${value}\r\n`);
  socket.end(`HTTP/1.1 400 Bad Request\r\n${head.join('')}\r\n${body}`);
  setTimeout(() => socket.destroy(), LINGER_MS).unref();
}
