import { ApiError, type ErrorCode, type ErrorDetail } from '@/lib/api/errors';
import { LineSplitter } from '@/lib/formats/json-lines';
import { textAt, valueAt } from '@/lib/kube/object';

type Parameters = Record<string, string | number | string[] | undefined>;

const JSON_BODY = { 'content-type': 'application/json' };

export const CONNECTION_LOST = 'The connection to Fleetglass was lost.';

/** Each browser reports a network failure with its own TypeError, such as "Failed to fetch". */
function explainNetworkError(error: unknown): never {
  throw error instanceof TypeError ? new Error(CONNECTION_LOST) : error;
}

/** A list becomes a repeated parameter; an empty value is left out. */
export function urlOf(path: string, parameters: Parameters): string {
  const search = new URLSearchParams();
  for (const [name, value] of Object.entries(parameters)) {
    for (const one of [value ?? []].flat()) if (one !== '') search.append(name, String(one));
  }
  return search.size > 0 ? `${path}?${search}` : path;
}

/** Throws an ApiError for any answer but a success, one from a proxy included. */
async function request(url: string, init: RequestInit): Promise<Response> {
  const response = await fetch(url, { cache: 'no-store', redirect: 'manual', ...init }).catch(
    explainNetworkError,
  );
  if (response.ok) {
    // The connection can also break in the middle of the body.
    const readText = response.text.bind(response);
    const text = (): Promise<string> => readText().catch(explainNetworkError);
    return Object.assign(response, { text, json: () => text().then(JSON.parse) });
  }
  const body: unknown = await response.json().catch(() => null);
  // No API route redirects, so a redirect comes from a front proxy that wants a sign-in.
  const isSignedOut = response.status === 401 || response.type === 'opaqueredirect';
  if (isSignedOut) throw new ApiError('unauthenticated', 'Your session has ended.');
  const code = textAt(body, 'error', 'code');
  const message = textAt(body, 'error', 'message') || `The server answered ${response.status}.`;
  const particulars = valueAt(body, 'error') as ErrorDetail | undefined;
  throw new ApiError((code || 'unavailable') as ErrorCode, message, particulars);
}

export async function getText(url: string, signal: AbortSignal): Promise<string> {
  return (await request(url, { signal })).text();
}

export async function getJson<Answer>(url: string, signal: AbortSignal): Promise<Answer> {
  return JSON.parse(await getText(url, signal)) as Answer;
}

/** Reads an answer of any size, which the browser keeps on disk if it is large. */
export async function getBlob(
  url: string,
  onProgress: (bytes: number) => void,
  signal: AbortSignal,
): Promise<Blob> {
  const { body } = await request(url, { signal });
  let bytes = 0;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      onProgress((bytes += chunk.length));
      controller.enqueue(chunk);
    },
  });
  return new Response(body!.pipeThrough(counter)).blob().catch(() => {
    throw new Error(
      'The download was cut short, so nothing was saved. The audit log has the cause.',
    );
  });
}

export function postJson(url: string, body: unknown, signal?: AbortSignal): Promise<Response> {
  return request(url, { method: 'POST', headers: JSON_BODY, body: JSON.stringify(body), signal });
}

export function putJson(url: string, body: unknown): Promise<Response> {
  return request(url, { method: 'PUT', headers: JSON_BODY, body: JSON.stringify(body) });
}

export async function deleteAt(url: string): Promise<void> {
  await (await request(url, { method: 'DELETE', headers: JSON_BODY })).text();
}

/** Yields the complete lines of a response body, in batches as they arrive. */
export async function* linesOf({ body }: Response): AsyncGenerator<string[]> {
  const reader = body!.getReader();
  const lines = new LineSplitter();
  for (;;) {
    const { done, value } = await reader.read().catch(explainNetworkError);
    if (done) return;
    yield lines.pushText(value);
  }
}

export function hasCode(error: unknown, code: ErrorCode): boolean {
  return error instanceof ApiError && error.code === code;
}

/** What the server said of an error beside its message. */
export function detailOf(error: unknown): Partial<ErrorDetail> {
  return error instanceof ApiError ? error.detail : {};
}
