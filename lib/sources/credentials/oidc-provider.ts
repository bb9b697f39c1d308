import { readFileSync, realpathSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { messageOf } from '@/lib/api/errors';
import { textAt, valueAt } from '@/lib/kube/object';
import type { OidcConfig } from '@/lib/sources/cluster-config';
import { basicAuthorization } from '@/lib/sources/transport/address';
import { MemberClient, type MemberRequest } from '@/lib/sources/transport/client';
import { childController } from '@/lib/sources/lifetime';
import type { CredentialProvider, Grant } from './credentials';

/** A token this close to its end is refreshed rather than sent. */
const EXPIRY_MARGIN_MS = 10_000;

const ANONYMOUS: CredentialProvider = {
  get: () => Promise.resolve({ headers: {}, generation: 0 }),
  rejected: () => undefined,
  accepted: () => undefined,
};

/** Contexts that share a user share its refresh token, which a provider may honour only once. */
const refreshes = new Map<string, Promise<OidcConfig>>();

/** kubectl's `oidc` auth provider: the stored ID token, refreshed when it has run out. */
export function oidcGrants(initial: OidcConfig, signal: AbortSignal): () => Promise<Grant> {
  let config = initial;
  return async () => {
    if (expiryOf(config.idToken) < Date.now() + EXPIRY_MARGIN_MS) {
      const { refreshToken } = config;
      if (!refreshToken) throw new Error('the OIDC ID token has expired, with no refresh token');
      const pending =
        refreshes.get(refreshToken) ??
        refresh(config, refreshToken, signal).finally(() => refreshes.delete(refreshToken));
      refreshes.set(refreshToken, pending);
      config = await pending;
    }
    return { token: config.idToken, expiresAt: expiryOf(config.idToken) };
  };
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

async function refresh(
  config: OidcConfig,
  refreshToken: string,
  signal: AbortSignal,
): Promise<OidcConfig> {
  const ask = async (address: string, request: Partial<MemberRequest> = {}): Promise<unknown> => {
    const url = new URL(address);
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

  const next = {
    ...config,
    idToken,
    refreshToken: textAt(answer, 'refresh_token') || refreshToken,
  };
  writeBack(config, next);
  return next;
}

/**
 * Saves the new tokens as kubectl does: a provider that rotates refresh tokens has just revoked
 * the one in the file. Only the tokens' own characters change.
 */
function writeBack(before: OidcConfig, after: OidcConfig): void {
  try {
    const file = realpathSync(before.file);
    let text = readFileSync(file, 'latin1');
    for (const field of ['idToken', 'refreshToken'] as const) {
      const value = /(-token["']?:\s*["']?)([^\s"',}]+)/g;
      text = text.replace(value, (whole, lead: string, token: string) =>
        token === before[field] ? lead + after[field] : whole,
      );
    }
    const draft = `${file}.${process.pid}.tmp`;
    writeFileSync(draft, text, { encoding: 'latin1', mode: statSync(file).mode });
    renameSync(draft, file);
  } catch {
    // A read-only kubeconfig still works: the tokens live on in memory.
  }
}
