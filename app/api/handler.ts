import type * as z from 'zod';
import { demandAdmin, type Caller } from '@/lib/access/caller';
import type { Exchange } from '@/lib/access/signin/access';
import { check } from '@/lib/api/check';
import { ApiError } from '@/lib/api/errors';
import { isRecord } from '@/lib/kube/object';
import { parseBodyJson, readBodyText } from '@/lib/runtime/http/body';
import { REQUEST_ID } from '@/lib/runtime/http/request-log';
import type { Runtime } from '@/lib/runtime/runtime';
import { getRuntime } from '@/lib/runtime/singleton';

export interface Call<Input> {
  input: Input;
  caller: Caller;
  exchange: Exchange;
  runtime: Runtime;
  request: Request;
}

export interface Handler {
  (request: Request, context: { params?: Promise<object> }): Promise<Response>;
  /** For the OpenAPI document, whose summary of a route is the comment above it. */
  schema?: z.ZodType;
}

const NO_STORE = { 'cache-control': 'no-store' };

/**
 * The common part of a route: it authorises the caller, checks the query string (or for a POST the
 * JSON body) and the path's parameters against the schema, and answers with JSON unless `answer` gives a Response.
 */
export function handler<Input>(
  schema: z.ZodType<Input>,
  answer: (call: Call<Input>) => unknown,
  authorise?: (caller: Caller) => void,
): Handler {
  const handle: Handler = async (request, { params }) => {
    const runtime = getRuntime();
    const requestId = request.headers.get(REQUEST_ID) ?? '';
    try {
      const visit = runtime.visits.get(requestId);
      if (!visit) throw new ApiError('unauthenticated', runtime.access.advice);
      authorise?.(visit.caller);
      const given = await inputOf(request);
      const input = check(schema, isRecord(given) ? { ...given, ...(await params) } : given);
      const result = await answer({ input, runtime, request, ...visit });
      await runtime.spreadSaved();
      if (!(result instanceof Response)) return jsonText(JSON.stringify(result));
      if (request.method !== 'HEAD') return result;
      // Next.js would neither read nor cancel this body, and a stream would stay open for good.
      await result.body?.cancel();
      return new Response(null, result);
    } catch (thrown) {
      const { status, detail } = runtime.explain(thrown, requestId);
      return Response.json({ error: detail }, { status, headers: NO_STORE });
    }
  };
  return Object.assign(handle, { schema });
}

export function adminHandler<Input>(
  schema: z.ZodType<Input>,
  answer: (call: Call<Input>) => unknown,
): Handler {
  return handler(schema, answer, demandAdmin);
}

export function jsonText(text: string): Response {
  return new Response(text, { headers: { 'content-type': 'application/json', ...NO_STORE } });
}

export function download(fileName: string, type: string, text: string): Response {
  const headers = {
    'content-type': `${type}; charset=utf-8`,
    'content-disposition': `attachment; filename="${fileName}"`,
  };
  return new Response(text, { headers: { ...headers, ...NO_STORE } });
}

export function bodyText(request: Request): Promise<string> {
  return readBodyText(request.body as AsyncIterable<Uint8Array> | null);
}

export function eventStream(body: ReadableStream): Response {
  return unbuffered(body, 'text/event-stream');
}

/** One value to a line, each sent as it comes. */
export function jsonLines(values: AsyncIterator<unknown>): Response {
  const body = new ReadableStream({
    async pull(controller) {
      const { done, value } = await values.next();
      if (done) controller.close();
      else controller.enqueue(Buffer.from(`${JSON.stringify(value)}\n`));
    },
  });
  return unbuffered(body, 'application/x-ndjson');
}

function unbuffered(body: ReadableStream, type: string): Response {
  return new Response(body, {
    headers: {
      'content-type': `${type}; charset=utf-8`,
      // These two keep Next.js's compression and a proxy's buffer from holding events back.
      'cache-control': 'no-store, no-cache, no-transform',
      'x-accel-buffering': 'no',
    },
  });
}

async function inputOf(request: Request): Promise<unknown> {
  if (request.method === 'POST') {
    return parseBodyJson((await bodyText(request)) || '{}');
  }
  const { searchParams } = new URL(request.url);
  return Object.fromEntries(
    [...new Set(searchParams.keys())].flatMap((key) => {
      const values = searchParams.getAll(key).filter((value) => value !== '');
      return values.length === 0 ? [] : [[key, values.length === 1 ? values[0] : values]];
    }),
  );
}
