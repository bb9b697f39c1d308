import { generateKeyPairSync, sign } from 'node:crypto';
import { createServer } from 'node:https';
import { text } from 'node:stream/consumers';
import { createCa } from '@/e2e/support/certificates';
import { listenUntil } from './proxies';

export interface OidcIssuer {
  url: string;
  /** In PEM. */
  ca: string;
  clientId: string;
  /** The only refresh token that is valid now. Each use replaces it. */
  refreshToken(): string;
  refreshes(): number;
}

/** An identity provider with one user, whose ID tokens a real API server can verify. */
export async function startOidcIssuer(user: string, signal: AbortSignal): Promise<OidcIssuer> {
  const ca = await createCa();
  const { privateKey, publicKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const server = createServer(await ca.issueServer(['127.0.0.1']));
  const url = `https://${await listenUntil(server, signal)}`;
  const clientId = 'kubernetes';
  let refreshes = 0;
  const refreshToken = (): string => `refresh-${refreshes}`;

  function idToken(): string {
    const claims = {
      iss: url,
      aud: clientId,
      sub: user,
      exp: Math.round(Date.now() / 1000) + 3600,
    };
    const signed = [{ alg: 'RS256' }, claims]
      .map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
      .join('.');
    return `${signed}.${sign('sha256', Buffer.from(signed), privateKey).toString('base64url')}`;
  }

  function answer(path: string | undefined, form: URLSearchParams): object | undefined {
    if (path === '/keys') return { keys: [publicKey.export({ format: 'jwk' })] };
    if (path !== '/token') {
      return { issuer: url, token_endpoint: `${url}/token`, jwks_uri: `${url}/keys` };
    }
    if (form.get('refresh_token') !== refreshToken()) return undefined;
    refreshes++;
    return { access_token: 'unused', id_token: idToken(), refresh_token: refreshToken() };
  }

  server.on('request', async (request, response) => {
    const body = answer(request.url, new URLSearchParams(await text(request).catch(() => '')));
    response.writeHead(body ? 200 : 400, { 'content-type': 'application/json' });
    response.end(JSON.stringify(body ?? { error: 'invalid_grant' }));
  });
  return { url, ca: ca.cert, clientId, refreshToken, refreshes: () => refreshes };
}
