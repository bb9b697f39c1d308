import * as openid from 'openid-client';
import { messageOf } from '@/lib/api/errors';
import { childController } from '@/lib/async/lifetime';
import { textAt, valueAt } from '@/lib/kube/object';
import type { OidcConfig } from '@/lib/sources/cluster-config';
import { SourceError } from '@/lib/sources/source-error';
import { ClusterClient, type ClusterRequest } from '@/lib/sources/transport/client';
import type { CredentialProvider, Grant } from './credentials';
import { writeBack } from './oidc-write-back';

/** A token this close to its end is refreshed rather than sent. */
const EXPIRY_MARGIN_MS = 10_000;

const ANONYMOUS: CredentialProvider = {
  get: () => Promise.resolve({ headers: {}, generation: 0 }),
  rejected: () => undefined,
  accepted: () => undefined,
};

/** One user's tokens. Its contexts share them, since a provider may honour a refresh token once. */
interface Session {
  /** The tokens in the kubeconfig. They lag behind `current` if the file cannot be written. */
  stored: OidcConfig;
  current: OidcConfig;
  refreshing?: Promise<void>;
}

/** Keyed by the tokens in the kubeconfig. */
const sessions = new Map<string, Session>();

/** kubectl's `oidc` auth provider: the stored ID token, refreshed when it has run out. */
export function oidcGrants(stored: OidcConfig, signal: AbortSignal): () => Promise<Grant> {
  const session = sessions.get(JSON.stringify(stored)) ?? { stored, current: stored };
  sessions.set(JSON.stringify(stored), session);
  return async () => {
    if (expiryOf(session.current.idToken) < Date.now() + EXPIRY_MARGIN_MS) {
      session.refreshing ??= renew(session, signal).finally(() => delete session.refreshing);
      await session.refreshing;
    }
    const { idToken } = session.current;
    return { token: idToken, expiresAt: expiryOf(idToken) };
  };
}

async function renew(session: Session, signal: AbortSignal): Promise<void> {
  session.current = await refresh(session.current, signal);
  if (!writeBack(session.stored, session.current)) return;
  sessions.delete(JSON.stringify(session.stored));
  session.stored = session.current;
  sessions.set(JSON.stringify(session.stored), session);
}

function expiryOf(token: string | undefined): number {
  try {
    const claims: unknown = JSON.parse(
      Buffer.from(token?.split('.')[1] ?? '', 'base64').toString(),
    );
    return Number(valueAt(claims, 'exp')) * 1000 || 0;
  } catch {
    return 0;
  }
}

async function refresh(config: OidcConfig, signal: AbortSignal): Promise<OidcConfig> {
  const { issuer, refreshToken } = config;
  if (!refreshToken) throw new Error('the OIDC ID token has expired, with no refresh token');
  // ClusterClient knows the kubeconfig's CA and the proxy variables, which fetch does not.
  const ask: Ask = async (address, request) => {
    const url = URL.parse(address);
    if (!url) throw new Error('"idp-issuer-url" does not lead to an OIDC provider');
    const lifetime = childController(signal);
    const endpoint = { server: url.origin, certificateAuthority: config.certificateAuthority };
    try {
      const client = new ClusterClient(endpoint, ANONYMOUS, lifetime.signal);
      return await client.json({ path: url.pathname + url.search, signal, ...request });
    } finally {
      lifetime.abort();
    }
  };

  try {
    const provider = await ask(`${issuer.replace(/\/$/, '')}/.well-known/openid-configuration`);
    const server = { issuer, token_endpoint: textAt(provider, 'token_endpoint') };
    const exchange = (authentication: openid.ClientAuth): Promise<openid.TokenEndpointResponse> =>
      openid.refreshTokenGrant(clientOf(server, config, authentication, ask), refreshToken);
    const tokens = await withClientAuthentication(config.clientSecret, exchange);
    const idToken = textAt(tokens, UNVERIFIED_ID_TOKEN);
    if (!idToken) throw new Error('it answered without an ID token');
    return { ...config, idToken, refreshToken: tokens.refresh_token ?? refreshToken };
  } catch (error) {
    throw new Error(`the OIDC provider did not refresh the token: ${messageOf(causeOf(error))}`);
  }
}

type Ask = (address: string, request?: Partial<ClusterRequest>) => Promise<unknown>;

/** The API server verifies the ID token. Like kubectl, we pass it on whatever its claims are. */
const UNVERIFIED_ID_TOKEN = 'unverified_id_token';

function clientOf(
  server: openid.ServerMetadata,
  { clientId }: OidcConfig,
  authentication: openid.ClientAuth,
  ask: Ask,
): openid.Configuration {
  const client = new openid.Configuration(server, clientId, undefined, authentication);
  // The kubeconfig decides whether its provider is reached over TLS.
  openid.allowInsecureRequests(client);
  client[openid.customFetch] = async (address, { method, headers, body }) => {
    const answer = await ask(address, { method, headers, body: String(body) });
    return Response.json({
      access_token: 'unused',
      token_type: 'bearer',
      refresh_token: textAt(answer, 'refresh_token') || undefined,
      [UNVERIFIED_ID_TOKEN]: textAt(answer, 'id_token'),
    });
  };
  return client;
}

/** As kubectl does, it offers the secret in a header, and if that is refused as form fields. */
async function withClientAuthentication<Tokens>(
  secret: string | undefined,
  exchange: (authentication: openid.ClientAuth) => Promise<Tokens>,
): Promise<Tokens> {
  if (!secret) return exchange(openid.None());
  return exchange(openid.ClientSecretBasic(secret)).catch((error: unknown) => {
    const cause = causeOf(error);
    if (!(cause instanceof SourceError) || cause.status === undefined) throw error;
    return exchange(openid.ClientSecretPost(secret));
  });
}

/** openid-client wraps what its transport throws. */
function causeOf(error: unknown): unknown {
  return error instanceof openid.ClientError && error.cause instanceof Error ? error.cause : error;
}
