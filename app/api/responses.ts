import { Readable } from 'node:stream';
import { ApiError } from '@/lib/api/errors';
import type { Format, Outputs } from '@/lib/operations/operation';

export const NO_STORE = { 'cache-control': 'no-store' };

/** The media type of each format, which the OpenAPI document gives too. */
export const MEDIA_TYPES: Record<Format, string> = {
  json: 'application/json',
  'json-text': 'application/json',
  'json-lines': 'application/x-ndjson',
  events: 'text/event-stream',
  csv: 'text/csv',
  yaml: 'application/yaml',
  metrics: 'text/plain',
  file: 'application/octet-stream',
  websocket: 'application/octet-stream',
};

/** Turns what an operation of each format returns into a response. */
export const RESPONDERS: { [As in Format]: (output: Outputs[As]) => Response } = {
  json: (value) => RESPONDERS['json-text'](JSON.stringify(value)),
  'json-text': (text) =>
    new Response(text, { headers: { 'content-type': MEDIA_TYPES.json, ...NO_STORE } }),
  'json-lines': (values) => unbuffered(linesOf(values), 'json-lines'),
  events: (body) => unbuffered(body, 'events'),
  yaml: ({ fileName, text }) => new Response(text, { headers: downloadHeaders(fileName, 'yaml') }),
  csv({ fileName, isComplete, chunks }) {
    const headers = {
      ...downloadHeaders(fileName, 'csv'),
      'x-fleetglass-complete': String(isComplete),
    };
    return new Response(bodyOf(chunks), { headers });
  },
  file: ({ fileName, chunks }) =>
    new Response(bodyOf(chunks), { headers: downloadHeaders(fileName, 'file') }),
  websocket() {
    throw new ApiError('bad-request', 'This route takes only a WebSocket.');
  },
  metrics(text) {
    const type = `${MEDIA_TYPES.metrics}; version=0.0.4; charset=utf-8`;
    return new Response(text, { headers: { 'content-type': type, ...NO_STORE } });
  },
};

function bodyOf(chunks: AsyncIterable<string | Uint8Array>): ReadableStream {
  return Readable.toWeb(Readable.from(chunks, { objectMode: false })) as ReadableStream;
}

function downloadHeaders(fileName: string, format: Format): Record<string, string> {
  return {
    'content-type': MEDIA_TYPES[format] + (format === 'file' ? '' : '; charset=utf-8'),
    'content-disposition': `attachment; filename="${fileName.replace(/[^\w.-]/g, '_')}"`,
    ...NO_STORE,
  };
}

/** One value to a line, each sent as it comes. */
function linesOf(values: AsyncIterator<unknown>): ReadableStream {
  return new ReadableStream({
    async pull(controller) {
      const { done, value } = await values.next();
      if (done) controller.close();
      else controller.enqueue(Buffer.from(`${JSON.stringify(value)}\n`));
    },
  });
}

function unbuffered(body: ReadableStream, format: Format): Response {
  return new Response(body, {
    headers: {
      'content-type': `${MEDIA_TYPES[format]}; charset=utf-8`,
      // These two keep Next.js's compression and a proxy's buffer from holding events back.
      'cache-control': 'no-store, no-cache, no-transform',
      'x-accel-buffering': 'no',
    },
  });
}

/**
 * Lets Next.js compress a stream of events, which it flushes after each. A proxy does not compress
 * that again, and so cannot hold it back.
 */
export function allowCompression(request: Request, { headers }: Response): void {
  const isStream = headers.get('content-type')?.startsWith(MEDIA_TYPES.events);
  if (isStream && /\bgzip\b/.test(request.headers.get('accept-encoding') ?? '')) {
    headers.set('cache-control', 'no-store, no-cache');
  }
}
