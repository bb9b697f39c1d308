import { ApiError } from '@/lib/api/errors';
import { childController } from '@/lib/async/lifetime';
import { isRecord } from '@/lib/kube/object';
import { parametersOf, parseBodyJson, readBodyText } from '@/lib/runtime/http/body';
import { REQUEST_ID } from '@/lib/runtime/http/request-log';
import type { OperationName } from '@/lib/runtime/operations';
import { getRuntime } from '@/lib/runtime/singleton';
import { allowCompression, RESPONDERS, NO_STORE } from './responses';

export interface RouteOptions {
  /** If its input has `watch`, it answers with a stream of the operation's topic. */
  isWatchable?: boolean;
}

/** Its operation and options are also read for the OpenAPI document. */
export interface Route extends RouteOptions {
  (request: Request, context: { params?: Promise<object> }): Promise<Response>;
  operation: OperationName;
}

/** Serves an operation. Its input is the query string, or for a POST the JSON body, with the path's parameters. */
export function route(name: OperationName, options: RouteOptions = {}): Route {
  async function handle(request: Request, { params }: Parameters<Route>[1]): Promise<Response> {
    const runtime = getRuntime();
    const requestId = request.headers.get(REQUEST_ID) ?? '';
    const lifetime = childController(request.signal);
    try {
      const authenticated = runtime.requests.get(requestId);
      if (!authenticated) throw new ApiError('unauthenticated', runtime.auth.access.advice);
      const context = { ...authenticated, signal: lifetime.signal, body: () => bodyText(request) };
      const operation = runtime.operations[name];
      // Someone who may not call it must not make the server read a body.
      operation.authorize(context.caller);
      const given = await inputOf(request);
      const input = operation.parse(isRecord(given) ? { ...given, ...(await params) } : given);
      const run = (): Promise<unknown> => operation.run(input, context);
      let response: Response;
      if (options.isWatchable && isRecord(input) && input.watch) {
        response = RESPONDERS.events(
          await runtime.streams.ofOne({ topic: name, request: given }, context),
        );
      } else if (operation.isShared) {
        response = RESPONDERS['json-text'](
          await runtime.sharedAnswers.json({ ...authenticated, operation: name, input }, run),
        );
      } else response = RESPONDERS[operation.format]((await run()) as never);
      allowCompression(request, response);
      await runtime.spreadSaved();
      if (request.method !== 'HEAD') return response;
      // Next.js would neither read nor cancel this body, and a stream would stay open for good.
      await response.body?.cancel();
      lifetime.abort();
      return new Response(null, response);
    } catch (thrown) {
      lifetime.abort();
      const { status, detail } = runtime.explain(thrown, requestId);
      return Response.json({ error: detail }, { status, headers: NO_STORE });
    }
  }
  return Object.assign(handle, { ...options, operation: name });
}

function bodyText(request: Request): Promise<string> {
  return readBodyText(request.body as AsyncIterable<Uint8Array> | null);
}

async function inputOf(request: Request): Promise<unknown> {
  if (request.method === 'POST') {
    return parseBodyJson((await bodyText(request)) || '{}');
  }
  return parametersOf(new URL(request.url).searchParams);
}
