import type { IncomingMessage } from 'node:http';
import type { Access, Exchange } from '@/lib/access/signin/access';
import { CALLBACK, OidcAccess } from '@/lib/access/signin/oidc-access';
import { TokenAccess } from '@/lib/access/signin/token-access';
import type { SignInFailure } from '@/lib/api/features/access';
import { readBodyText } from './body';

export const SIGN_IN = '/signin';
const START = '/signin/start';

/** Only for parsing: a request's target is relative. */
export const BASE = 'http://fleetglass.invalid';

/** If this request for a page is a step of signing in, takes it and returns where to go next. */
export async function takeSignInStep(
  access: Access,
  request: IncomingMessage,
  exchange: Exchange,
  url: URL,
): Promise<string | undefined> {
  if (access instanceof TokenAccess) return takeToken(access, request, exchange, url);
  if (!(access instanceof OidcAccess) || request.method !== 'GET') return undefined;
  const { pathname: path, searchParams } = url;
  if (path === CALLBACK) {
    const { next, failure } = await access.finish(exchange, searchParams);
    return failure ? signInPage(next, failure) : next;
  }
  if (path !== START) return undefined;
  const next = localPath(searchParams.get('next'));
  const begun = await access.begin(exchange, next, searchParams.has('afresh'));
  return begun instanceof URL ? begun.href : signInPage(next, begun);
}

/** Where to send a browser that asks for a page without being signed in. */
export function signInAddress(access: Access, next: string): string {
  return `${access instanceof OidcAccess ? START : SIGN_IN}?${new URLSearchParams({ next })}`;
}

async function takeToken(
  access: TokenAccess,
  request: IncomingMessage,
  exchange: Exchange,
  url: URL,
): Promise<string | undefined> {
  const isForm = request.method === 'POST' && url.pathname === SIGN_IN;
  if (!isForm && request.method !== 'GET' && request.method !== 'HEAD') return undefined;
  const given = new URLSearchParams(isForm ? await readBodyText(request) : url.search);
  const token = given.get('token');
  if (token === null && !isForm) return undefined;
  given.delete('token');
  const asked = given.size > 0 ? `${url.pathname}?${given}` : url.pathname;
  const next = localPath(url.pathname === SIGN_IN ? given.get('next') : asked);
  // An old link in the history is no reason to turn a signed-in browser away.
  const isIn = access.signIn(exchange, token ?? '') || (await access.identify(exchange));
  return isIn ? next : signInPage(next, 'token');
}

function signInPage(next: string, failed: SignInFailure): string {
  return `${SIGN_IN}?${new URLSearchParams({ next, failed })}`;
}

/** Where to go after signing in: a path of ours, whatever was asked for. */
function localPath(target: string | null): string {
  const url = URL.parse(target ?? '/', BASE);
  return url?.origin === BASE && /^\/(?!\/)/.test(url.pathname) ? url.pathname + url.search : '/';
}
