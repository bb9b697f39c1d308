import { generateKeyPairSync, sign } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text as readText } from 'node:stream/consumers';
// @ts-expect-error The package ships no types.
import Provider from 'oidc-provider';

export const CLIENT = { id: 'fleetglass', secret: 'the secret: of the client' };

export interface OpenIdProvider {
  issuer: string;
  /** Each login's groups. */
  groups: Record<string, string[]>;
  /** Logins that the provider no longer knows. */
  removed: Set<string>;
  /**
   * Claims that override those of each ID token, which is then signed again with the provider's
   * key.
   */
  forged: object | undefined;
  tokenSeconds: number;
  refreshes: number;
  stop(): void;
}

interface Context {
  path: string;
  body?: { id_token?: string };
  oidc?: { params?: { grant_type?: string } };
}

const LOGIN_FORM = `<!doctype html><title>Provider</title><link rel="icon" href="data:,">
<form method="post"><input name="login" aria-label="Login"><button>Continue</button></form>`;

/** The oidc-provider package on loopback. Anyone can sign in as LOGIN@example.com. */
export async function startOpenIdProvider(site: string): Promise<OpenIdProvider> {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const own: OpenIdProvider = {
    // The host name differs from the product's, so the redirect back is cross-site, as in real use.
    issuer: `http://localhost:${(server.address() as AddressInfo).port}`,
    groups: {},
    removed: new Set(),
    forged: undefined,
    tokenSeconds: 600,
    refreshes: 0,
    stop: () => server.close().closeAllConnections(),
  };
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const client = {
    client_id: CLIENT.id,
    client_secret: CLIENT.secret,
    redirect_uris: [`${site}/signin/callback`],
    grant_types: ['authorization_code', 'refresh_token'],
  };
  const lives = ['AccessToken', 'RefreshToken', 'Grant', 'Interaction', 'Session'].map((one) => [
    one,
    3600,
  ]);
  const provider = new Provider(own.issuer, {
    clients: [client],
    jwks: { keys: [privateKey.export({ format: 'jwk' })] },
    cookies: { keys: ['only for tests'] },
    claims: { email: ['email', 'email_verified'], groups: ['groups'] },
    features: { devInteractions: { enabled: false }, revocation: { enabled: true } },
    pkce: { required: () => true },
    ttl: { ...Object.fromEntries(lives), IdToken: () => own.tokenSeconds },
    issueRefreshToken: () => true,
    rotateRefreshToken: true,
    findAccount(_: unknown, sub: string) {
      const claims = () => ({
        sub,
        email: `${sub}@example.com`,
        email_verified: true,
        groups: own.groups[sub] ?? [],
      });
      return own.removed.has(sub) ? undefined : { accountId: sub, claims };
    },
  });
  provider.use(async (context: Context, next: () => Promise<void>) => {
    await next();
    if (context.oidc?.params?.grant_type === 'refresh_token') own.refreshes++;
    if (!own.forged || !context.body?.id_token) return;
    const [head, payload] = context.body.id_token.split('.');
    const claims = { ...JSON.parse(Buffer.from(payload!, 'base64url').toString()), ...own.forged };
    const signed = `${head}.${Buffer.from(JSON.stringify(claims)).toString('base64url')}`;
    const signature = sign('sha256', Buffer.from(signed), privateKey).toString('base64url');
    context.body.id_token = `${signed}.${signature}`;
  });
  const answer = provider.callback();
  server.on('request', async (request, response) => {
    if (!request.url?.startsWith('/interaction/')) return answer(request, response);
    if (request.method === 'GET')
      return response.setHeader('content-type', 'text/html').end(LOGIN_FORM);
    const accountId = new URLSearchParams(await readText(request)).get('login');
    const consent = new provider.Grant({ accountId, clientId: CLIENT.id });
    consent.addOIDCScope('openid email groups');
    const result = { login: { accountId }, consent: { grantId: await consent.save() } };
    await provider.interactionFinished(request, response, result);
  });
  return own;
}
