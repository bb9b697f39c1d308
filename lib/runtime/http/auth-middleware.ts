import type { IncomingMessage, ServerResponse } from 'node:http';
import { OPERATOR, type Caller } from '@/lib/access/caller';
import { originProblem, type Addresses } from '@/lib/access/request-origin';
import { bearerOf, isSameSecret, type Exchange, type HeaderOf } from '@/lib/access/signin/access';
import type { Auth } from '@/lib/account/auth';
import { ApiError } from '@/lib/api/errors';
import { LIMITS } from '@/lib/api/limits';
import { isGatewayPath } from '@/lib/gateway/wire/route';
import { bodyTooLarge } from './body';
import { BASE, SIGN_IN, signInAddress, takeSignInStep } from './signin-paths';

export interface AuthOptions extends Addresses, Pick<Auth, 'access' | 'credentials'> {
  metricsToken: string | undefined;
  /** The other replicas must know the database that issued a sign-in before the browser comes to them. */
  spreadSaved(): Promise<void>;
}

/** With `public`, the request goes on without a caller. */
export type Admission = { caller: Caller; exchange: Exchange } | 'public' | 'answered';

/**
 * No request is answered before the database is open and the clusters are loaded, and readiness
 * never depends on a cluster, so a server that is alive is also ready.
 */
const PROBES = ['/healthz', '/readyz'];
const STATIC_FILE = /^\/(_next\/static\/[^%]+|icon\.svg|favicon\.ico)$/;

/** It is let through for /metrics and nothing else. */
const SCRAPER: Caller = { ...OPERATOR, id: 'scraper' };

export function headersOf({ headers }: IncomingMessage): HeaderOf {
  return (name) => headers[name]?.toString();
}

/** kubectl can send the token over plain HTTP only as the password in a URL. */
function takePasswordAsToken({ headers }: IncomingMessage): void {
  const encoded = /^Basic +(\S+)$/i.exec(headers.authorization ?? '')?.[1];
  if (!encoded) return;
  const pair = Buffer.from(encoded, 'base64').toString();
  headers.authorization = `Bearer ${pair.slice(pair.indexOf(':') + 1)}`;
}

/**
 * The auth middleware. It runs before every route, so that none can forget it. Throws an ApiError
 * for a refusal.
 */
export async function admit(
  request: IncomingMessage,
  response: ServerResponse,
  options: AuthOptions,
): Promise<Admission> {
  const { access, credentials, metricsToken, publicUrl } = options;
  const url = request.url?.startsWith('/') ? URL.parse(BASE + request.url) : null;
  if (!url || !isDecodable(url.pathname)) {
    throw new ApiError('bad-request', 'The request target is not a valid path.');
  }
  const path = url.pathname;
  const method = request.method ?? 'GET';
  const header = headersOf(request);
  // What is checked here and what Next.js routes must be one and the same path.
  request.url = path + url.search;
  if (isGatewayPath(path)) takePasswordAsToken(request);
  const isRead = method === 'GET' || method === 'HEAD';
  if (isRead && PROBES.includes(path)) {
    response
      .writeHead(200, { 'content-type': 'text/plain', 'cache-control': 'no-store' })
      .end('ok\n');
    return 'answered';
  }

  const isApi = path === '/api' || path.startsWith('/api/') || isGatewayPath(path);
  const problem = originProblem(method, isApi, header, options);
  if (problem) throw new ApiError('forbidden', problem);
  if (Number(header('content-length')) > LIMITS.requestBodyBytes) throw bodyTooLarge();

  const scheme = header('x-forwarded-proto')?.startsWith('https') ? 'https' : 'http';
  const exchange: Exchange = {
    header,
    site: publicUrl ?? new URL(`${scheme}://${header('host')}`),
    isBehindProxy: header('x-forwarded-for') !== undefined,
    setCookies: (cookies) => void response.appendHeader('set-cookie', cookies),
  };
  const next = isApi ? undefined : await takeSignInStep(access, request, exchange, url);
  if (next) return options.spreadSaved().then(() => redirect(response, next));
  if (isRead && (path === SIGN_IN || STATIC_FILE.test(path))) return 'public';

  const bearer = bearerOf(header);
  const isScraper = path === '/metrics' && metricsToken && isSameSecret(bearer, metricsToken);
  const caller = isScraper
    ? SCRAPER
    : (credentials?.identify(bearer) ?? (await access.identify(exchange)));
  if (caller) return { caller, exchange };
  const wantsPage = isRead && !isApi && /text\/html/.test(header('accept') ?? '');
  if (wantsPage) return redirect(response, signInAddress(access, request.url));
  throw new ApiError('unauthenticated', access.advice);
}

function isDecodable(path: string): boolean {
  try {
    return !decodeURIComponent(path).includes('\0');
  } catch {
    return false;
  }
}

function redirect(response: ServerResponse, location: string): Admission {
  response.writeHead(303, { location, 'cache-control': 'no-store' }).end();
  return 'answered';
}
