import { OidcAccess } from '@/lib/access/signin/oidc-access';
import { PersonalCredentials } from '@/lib/access/signin/personal-credentials';
import { Provider } from '@/lib/access/signin/provider';
import { ProxyAccess } from '@/lib/access/signin/proxy-access';
import type { Revocations } from '@/lib/access/signin/revocations';
import { TokenAccess } from '@/lib/access/signin/token-access';
import { Team } from '@/lib/access/team';
import type { Auth } from '@/lib/account/auth';
import { messageOf } from '@/lib/api/errors';
import { atOneReplica } from '@/lib/shards/at-one-replica';
import type { Core } from './start-core';

export function startAuth(core: Core, revocations: Revocations): Auth {
  const { auth: mode, signOutUrl } = core.settings;
  const chosen = chooseAccess(core, revocations);
  return {
    ...chosen,
    mode,
    viewerOf: ({ user, isAdmin }) => ({
      isAdmin,
      auth: mode,
      name: user?.name ?? '',
      canSignOut: mode !== 'proxy' || signOutUrl !== undefined,
    }),
    issueToken: (caller) =>
      caller.user ? chosen.credentials!.issue(caller.user, caller) : core.secrets.token,
  };
}

function chooseAccess(
  core: Core,
  revocations: Revocations,
): Pick<Auth, 'access' | 'team' | 'credentials'> {
  const { fleet, shards, database, settings, secrets, log, signal } = core;
  const secret = secrets.token;
  if (settings.auth === 'token') {
    return { access: new TokenAccess(secret), team: undefined, credentials: undefined };
  }
  const admins = { users: settings.adminUser, groups: settings.adminGroup };
  const { reviewRate: reviewsPerSecond, alwaysReview, rbacFirst } = settings;
  const team = new Team({ fleet, admins, reviewsPerSecond, alwaysReview, rbacFirst, signal });
  const shared = { secret, team };
  const lifeMs = settings.credentialAge;
  const credentials = new PersonalCredentials({ ...shared, database, lifeMs });
  if (settings.auth === 'proxy') {
    return { team, credentials, access: new ProxyAccess(secret, team, settings.signOutUrl) };
  }
  const provider = new Provider({
    issuer: new URL(settings.oidcIssuer!),
    scopes: settings.oidcScope,
    clientId: settings.oidcClientId!,
    clientSecret: secrets.oidcClientSecret,
    userClaim: settings.oidcUserClaim,
    groupsClaim: settings.oidcGroupsClaim,
  });
  const onError = (error: unknown): void =>
    log.warn({ cause: causesOf(error) }, 'A sign-in failed.');
  const access = new OidcAccess({
    ...shared,
    revocations,
    provider,
    onError,
    sessionMs: settings.sessionAge,
    atOneReplica: (renew) => atOneReplica(shards, 'renew', renew, signal),
  });
  return { team, credentials, access };
}

/** Only the messages, because the library's errors also carry the tokens. */
function causesOf(error: unknown): string {
  const code = error instanceof Error && 'error' in error ? ` (${String(error.error)})` : '';
  const deeper = error instanceof Error && error.cause instanceof Error;
  return messageOf(error) + code + (deeper ? `: ${causesOf(error.cause)}` : '');
}
