import { randomUUID } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Logger } from 'pino';
import type { Runtime } from '@/lib/runtime/runtime';

export const REQUEST_ID = 'x-request-id';

/**
 * Gives the request its id, and logs it once it is answered. A route finds its caller by that id,
 * so one that the client sent is logged and never used.
 */
export function traceRequest(
  request: IncomingMessage,
  response: ServerResponse,
  requests: Runtime['requests'],
  log: Logger,
): string {
  const requestId = randomUUID();
  const start = performance.now();
  const forwardedId = request.headers[REQUEST_ID]?.toString().slice(0, 128);
  // A query can hold the token or a sign-in's code.
  const path = request.url?.split('?')[0];
  request.headers[REQUEST_ID] = requestId;
  response.setHeader(REQUEST_ID, requestId);
  response.once('close', () => {
    const caller = requests.get(requestId)?.caller;
    requests.delete(requestId);
    const user = caller?.user?.name ?? caller?.id;
    const ms = Math.round(performance.now() - start);
    const { method } = request;
    const { statusCode: status } = response;
    log.info({ requestId, forwardedId, method, path, status, ms, user }, 'Answered a request.');
  });
  return requestId;
}
