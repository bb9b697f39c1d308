import type { IncomingMessage, ServerResponse } from 'node:http';
import { originProblem } from '@/lib/access/request-origin';
import type { HeaderOf, TokenAccess } from '@/lib/access/token-access';
import { ApiError } from '@/lib/api/errors';
import { LIMITS } from '@/lib/api/limits';
import { isGatewayPath } from '@/lib/gateway/wire/route';
import { bodyTooLarge, readBodyText } from './body';

export interface DoorOptions {
  access: TokenAccess;
  allowedHosts: string[];
}

const SIGN_IN = '/signin';
const PROBES = ['/healthz', '/readyz'];
const STATIC_FILE = /^\/(_next\/static\/[^%]+|icon\.svg|favicon\.ico)$/;

/** Only for parsing: a request's target is relative. */
const BASE = 'http://fleetglass.invalid';

export const UNAUTHENTICATED =
  'Open the link that Fleetglass printed when it started, or send "Authorization: Bearer TOKEN".';

export function headersOf({ headers }: IncomingMessage): HeaderOf {
  return (name) => headers[name]?.toString();
}

/** kubectl can send the token over plain HTTP only as the password in its server's URL. */
function takePasswordAsToken({ headers }: IncomingMessage): void {
  const encoded = /^Basic +(\S+)$/i.exec(headers.authorization ?? '')?.[1];
  if (!encoded) return;
  const pair = Buffer.from(encoded, 'base64').toString();
  headers.authorization = `Bearer ${pair.slice(pair.indexOf(':') + 1)}`;
}

/**
 * Stands in front of every route, so that none can forget it. Returns whether the request may go
 * on; if not, it has been answered. Throws an ApiError for a refusal.
 */
export async function admit(
  request: IncomingMessage,
  response: ServerResponse,
  { access, allowedHosts }: DoorOptions,
): Promise<boolean> {
  const url = request.url?.startsWith('/') ? URL.parse(BASE + request.url) : null;
  if (!url || !isDecodable(url.pathname)) {
    throw new ApiError('bad-request', 'The request target is not a valid path.');
  }
  const { pathname: path, searchParams } = url;
  const method = request.method ?? 'GET';
  const header = headersOf(request);
  // What is checked here and what Next.js routes must be one and the same path.
  request.url = path + url.search;
  if (isGatewayPath(path)) takePasswordAsToken(request);
  const isRead = method === 'GET' || method === 'HEAD';
  if (isRead && PROBES.includes(path)) return true;

  const isApi = path === '/api' || path.startsWith('/api/') || isGatewayPath(path);
  const problem = originProblem(method, isApi, header, allowedHosts);
  if (problem) throw new ApiError('forbidden', problem);
  if (Number(header('content-length')) > LIMITS.requestBodyBytes) throw bodyTooLarge();

  const signIn = (token: string, next: string): false => {
    const isRight = access.accepts(token.trim());
    if (isRight) response.setHeader('set-cookie', access.cookieFor(header));
    // An old link in the history is no reason to turn a signed-in browser away.
    return redirect(response, isRight || access.identify(header) ? next : signInPage(next, true));
  };
  if (method === 'POST' && path === SIGN_IN) {
    const form = new URLSearchParams(await readBodyText(request));
    return signIn(form.get('token') ?? '', localPath(form.get('next')));
  }
  const token = searchParams.get('token');
  if (isRead && !isApi && token !== null) {
    searchParams.delete('token');
    return signIn(
      token,
      localPath(path === SIGN_IN ? searchParams.get('next') : path + url.search),
    );
  }

  const isPublic = isRead && (path === SIGN_IN || STATIC_FILE.test(path));
  if (isPublic || access.identify(header)) return true;
  const wantsPage = isRead && !isApi && /text\/html/.test(header('accept') ?? '');
  if (wantsPage) return redirect(response, signInPage(path + url.search, false));
  throw new ApiError('unauthenticated', UNAUTHENTICATED);
}

function isDecodable(path: string): boolean {
  try {
    return !decodeURIComponent(path).includes('\0');
  } catch {
    return false;
  }
}

function signInPage(next: string, hasFailed: boolean): string {
  return `${SIGN_IN}?${new URLSearchParams({ next, ...(hasFailed && { failed: '1' }) })}`;
}

/** Where to go after signing in: a path of ours, whatever was asked for. */
function localPath(target: string | null): string {
  const url = URL.parse(target ?? '/', BASE);
  return url?.origin === BASE && /^\/(?!\/)/.test(url.pathname) ? url.pathname + url.search : '/';
}

function redirect(response: ServerResponse, location: string): false {
  response.writeHead(303, { location, 'cache-control': 'no-store' }).end();
  return false;
}
