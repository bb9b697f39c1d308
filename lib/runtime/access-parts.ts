import { reportAbilities } from '@/lib/access/abilities';
import type { Caller } from '@/lib/access/caller';
import { clustersKnownTo, plainCluster } from '@/lib/access/cluster-view';
import type { Access } from '@/lib/access/signin/access';
import { OidcAccess } from '@/lib/access/signin/oidc-access';
import { PersonalCredentials } from '@/lib/access/signin/personal-credentials';
import { Provider } from '@/lib/access/signin/provider';
import { ProxyAccess } from '@/lib/access/signin/proxy-access';
import type { Revocations } from '@/lib/access/signin/revocations';
import { TokenAccess } from '@/lib/access/signin/token-access';
import { Team } from '@/lib/access/team';
import type { AuthMode, Viewer } from '@/lib/api/access';
import { messageOf } from '@/lib/api/errors';
import type { FleetStatus } from '@/lib/api/fleet';
import { kubeconfigFor } from '@/lib/gateway/kubeconfig';
import { atOneReplica } from '@/lib/shards/at-one-replica';
import type { Foundation } from './foundation';
import type { ReadingTable } from './readings';

export interface AccessParts {
  auth: AuthMode;
  access: Access;
  /** These two are undefined for the one operator. */
  team: Team | undefined;
  credentials: PersonalCredentials | undefined;
  kubeconfig(site: URL, caller: Caller): string;
}

type Context = Foundation & { revocations: Revocations };

/** The whole status is sent at each change, and during a sync it changes all the time. */
const FLEET_MS = 250;

/** Signing in, and the answers that are about the user who asks. */
export function startAccess(context: Context): {
  parts: AccessParts;
  readings: Pick<ReadingTable, 'fleet' | 'access'>;
} {
  const { fleet, board, settings, secrets, ca } = context;
  const { auth } = settings;
  const { access, team, credentials } = chooseAccess(context);
  const viewerOf = ({ user, isAdmin }: Caller): Viewer => ({
    isAdmin,
    auth,
    name: user?.name ?? '',
    canSignOut: auth !== 'proxy' || settings.signOutUrl !== undefined,
  });

  function fleetFor(caller: Caller): FleetStatus {
    const status = { ...board.current, viewer: viewerOf(caller) };
    if (!team) return status;
    const known = new Set(clustersKnownTo(caller, fleet));
    const items = status.items
      .filter(({ name }) => caller.isAdmin || known.has(name))
      .map((whole) => {
        const one = caller.isAdmin ? whole : plainCluster(whole);
        // A user's own kubeconfig is not the server's, though it may well name the context alike.
        const context = one.context && { ...one.context, files: [] };
        return { ...one, context, warnings: [...team.warningsFor(one.name), ...one.warnings] };
      });
    return { ...status, items, warnings: caller.isAdmin ? status.warnings : [] };
  }

  function kubeconfig(origin: URL, caller: Caller): string {
    const issueToken = (): string =>
      caller.user ? credentials!.issue(caller.user, caller) : secrets.token;
    return kubeconfigFor({
      origin,
      issueToken,
      ca,
      clusters: clustersKnownTo(caller, fleet),
    });
  }

  return {
    parts: { auth, access, team, credentials, kubeconfig },
    readings: {
      fleet: { everyMs: FLEET_MS, read: (_, caller) => fleetFor(caller) },
      access: {
        everyMs: 1000,
        read: (request, caller) => ({
          viewer: viewerOf(caller),
          ...reportAbilities(fleet, request, caller),
          credentials: credentials?.list(caller) ?? [],
        }),
      },
    },
  };
}

function chooseAccess(context: Context): Pick<AccessParts, 'access' | 'team' | 'credentials'> {
  const { fleet, shards, database, revocations, settings, secrets, log, signal } = context;
  const secret = secrets.token;
  if (settings.auth === 'token') {
    return { access: new TokenAccess(secret), team: undefined, credentials: undefined };
  }
  const admins = { users: settings.adminUser, groups: settings.adminGroup };
  const team = new Team({ fleet, admins, reviewsPerSecond: settings.reviewRate, signal });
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
