import * as openid from 'openid-client';
import { userOf, type User } from '@/lib/access/user';
import { ApiError } from '@/lib/api/errors';

export interface ProviderSettings {
  issuer: URL;
  clientId: string;
  /** Undefined for a public client. */
  clientSecret: string | undefined;
  /** If empty, the usual scopes are requested, as far as the provider offers them. */
  scopes: string[];
  userClaim: string;
  groupsClaim: string;
}

/** What must come back unchanged for a sign-in to be the one that this browser began. */
export interface Challenge {
  state: string;
  nonce: string;
  verifier: string;
}

/** The identity that the provider has confirmed. */
export interface Grant {
  /** The key is part of the sealed format, which outlives an upgrade. */
  person: User;
  subject: string;
  /** When it must be renewed, in milliseconds since the epoch. */
  goodUntil: number;
  refreshToken?: string;
}

type Tokens = openid.TokenEndpointResponse & openid.TokenEndpointResponseHelpers;

const USUAL_SCOPES = ['email', 'profile', 'groups', 'offline_access'];
const TIMEOUT_SECONDS = 10;
const DEFAULT_LIFE_SECONDS = 300;

/** An OpenID provider. It is first asked at the first sign-in, so the server starts without it. */
export class Provider {
  private discovery: Promise<openid.Configuration> | undefined;

  constructor(private readonly settings: ProviderSettings) {}

  /** With `isAfresh`, the provider shows its login form even if it has a session. */
  async begin(callback: URL, isAfresh: boolean): Promise<{ url: URL; challenge: Challenge }> {
    const configuration = await this.discover();
    const state = openid.randomState();
    const nonce = openid.randomNonce();
    const verifier = openid.randomPKCECodeVerifier();
    const offered = configuration.serverMetadata().scopes_supported ?? ['email', 'profile'];
    const { scopes } = this.settings;
    const asked = scopes.length > 0 ? scopes : USUAL_SCOPES.filter((one) => offered.includes(one));
    const url = openid.buildAuthorizationUrl(configuration, {
      state,
      nonce,
      redirect_uri: callback.href,
      ...(isAfresh && { prompt: 'login' }),
      scope: [...new Set(['openid', ...asked])].join(' '),
      code_challenge: await openid.calculatePKCECodeChallenge(verifier),
      code_challenge_method: 'S256',
    });
    return { url, challenge: { state, nonce, verifier } };
  }

  async finish(arrival: URL, { state, nonce, verifier }: Challenge): Promise<Grant> {
    const checks = { expectedState: state, expectedNonce: nonce, pkceCodeVerifier: verifier };
    const tokens = await openid.authorizationCodeGrant(await this.discover(), arrival, checks);
    return this.grantOf(tokens, tokens.claims()!.sub);
  }

  /** Undefined if the provider has ended the sign-in. Throws if it cannot be asked. */
  async renew({ refreshToken, subject }: Grant): Promise<Grant | undefined> {
    if (!refreshToken) return undefined;
    try {
      const tokens = await openid.refreshTokenGrant(await this.discover(), refreshToken);
      if ((tokens.claims()?.sub ?? subject) !== subject) return undefined;
      const grant = await this.grantOf(tokens, subject);
      return { ...grant, refreshToken: grant.refreshToken ?? refreshToken };
    } catch (error) {
      if (isRefusal(error)) return undefined;
      throw error;
    }
  }

  async revoke({ refreshToken }: Grant): Promise<void> {
    const configuration = await this.discover();
    if (!refreshToken || !configuration.serverMetadata().revocation_endpoint) return;
    await openid.tokenRevocation(configuration, refreshToken);
  }

  private async grantOf(tokens: Tokens, subject: string): Promise<Grant> {
    const { userClaim, groupsClaim } = this.settings;
    const configuration = await this.discover();
    const signed = tokens.claims();
    // In the code flow a provider may keep all but `sub` out of the ID token.
    const isShort = [userClaim, groupsClaim].some((claim) => signed?.[claim] === undefined);
    const more =
      isShort && configuration.serverMetadata().userinfo_endpoint
        ? await openid.fetchUserInfo(configuration, tokens.access_token, subject)
        : {};
    const end = signed?.exp ?? Date.now() / 1000 + (tokens.expires_in ?? DEFAULT_LIFE_SECONDS);
    return {
      subject,
      goodUntil: end * 1000,
      refreshToken: tokens.refresh_token,
      person: userIn({ ...more, ...signed }, this.settings),
    };
  }

  private discover(): Promise<openid.Configuration> {
    const { issuer, clientId, clientSecret } = this.settings;
    const execute = [openid.enableNonRepudiationChecks];
    if (issuer.protocol === 'http:') execute.push(openid.allowInsecureRequests);
    const proof = clientSecret ? provingWith(clientSecret) : openid.None();
    return (this.discovery ??= openid
      .discovery(issuer, clientId, undefined, proof, { execute, timeout: TIMEOUT_SECONDS })
      .catch((error: unknown) => {
        this.discovery = undefined;
        throw error;
      }));
  }
}

/** Basic is the standard's default, for a provider that lists no method or lists both. */
function provingWith(secret: string): openid.ClientAuth {
  return (server, ...rest) => {
    const methods = server.token_endpoint_auth_methods_supported ?? ['client_secret_basic'];
    const isBasic = methods.includes('client_secret_basic');
    (isBasic ? openid.ClientSecretBasic : openid.ClientSecretPost)(secret)(server, ...rest);
  };
}

/** True if the provider refused or sent an invalid answer, and false if it could not be reached. */
export function isRefusal(error: unknown): boolean {
  if (error instanceof openid.ResponseBodyError) return error.status < 500 && error.status !== 429;
  if (error instanceof openid.ClientError) return /JWT|INVALID_RESPONSE|KEY/.test(error.code ?? '');
  return (
    error instanceof openid.AuthorizationResponseError ||
    error instanceof openid.WWWAuthenticateChallengeError
  );
}

/** The claims are read as a Kubernetes API server reads them. */
function userIn(claims: Record<string, unknown>, names: ProviderSettings): User {
  const refusal = (cause: string): ApiError =>
    new ApiError('forbidden', `This sign-in is refused: ${cause}.`);
  const name = claims[names.userClaim];
  const groups = [claims[names.groupsClaim] ?? []].flat();
  if (typeof name !== 'string') throw refusal(`it has no claim "${names.userClaim}"`);
  if (names.userClaim === 'email' && (claims.email_verified ?? true) !== true) {
    throw refusal('its email address is not verified');
  }
  if (groups.every((group) => typeof group === 'string')) return userOf(name, groups);
  throw refusal(`its claim "${names.groupsClaim}" is not a list of names`);
}
