import { messageOf } from '@/lib/api/errors';
import { textAt, valueAt } from '@/lib/kube/object';
import type { OidcConfig } from '@/lib/sources/cluster-config';
import { basicAuthorization } from '@/lib/sources/transport/address';
import { MemberClient, type MemberRequest } from '@/lib/sources/transport/client';
import { childController } from '@/lib/sources/lifetime';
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
  /** What the kubeconfig holds, which falls behind if it cannot be written. */
  stored: OidcConfig;
  current: OidcConfig;
  refreshing?: Promise<void>;
}

/** By what the kubeconfig holds. */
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
  const { refreshToken } = config;
  if (!refreshToken) throw new Error('the OIDC ID token has expired, with no refresh token');
  const ask = async (address: string, request: Partial<MemberRequest> = {}): Promise<unknown> => {
    const url = URL.parse(address);
    if (!url) throw new Error('"idp-issuer-url" does not lead to an OIDC provider');
    const lifetime = childController(signal);
    const endpoint = { server: url.origin, certificateAuthority: config.certificateAuthority };
    try {
      const client = new MemberClient(endpoint, ANONYMOUS, lifetime.signal);
      return await client.json({ path: url.pathname + url.search, signal, ...request });
    } catch (error) {
      throw new Error(`the OIDC provider did not refresh the token: ${messageOf(error)}`);
    } finally {
      lifetime.abort();
    }
  };

  const provider = await ask(
    `${config.issuer.replace(/\/$/, '')}/.well-known/openid-configuration`,
  );
  const form = new URLSearchParams({ grant_type: 'refresh_token', refresh_token: refreshToken });
  const headers: Record<string, string> = { 'content-type': 'application/x-www-form-urlencoded' };
  if (config.clientSecret) {
    headers.authorization = basicAuthorization({
      username: encodeURIComponent(config.clientId),
      password: encodeURIComponent(config.clientSecret),
    });
  } else {
    form.set('client_id', config.clientId);
  }
  const body = form.toString();
  const answer = await ask(textAt(provider, 'token_endpoint'), { method: 'POST', headers, body });
  const idToken = textAt(answer, 'id_token');
  if (!idToken) throw new Error('the OIDC provider answered without an ID token');

  return { ...config, idToken, refreshToken: textAt(answer, 'refresh_token') || refreshToken };
}
