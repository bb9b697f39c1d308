import { coverageOf } from '@/lib/api/coverage';
import type { AccessReport, AccessRequest, Reach } from '@/lib/api/features/access';
import type { Fleet } from '@/lib/cache/fleet';
import type { Caller } from './caller';
import { clustersKnownTo } from './cluster-view';
import type { Scope, Within } from './scope';
import { userInfoIn } from './user';

const ABILITIES: ({ title: string; kind: string } & Pick<Within, 'verb' | 'subresource'>)[] = [
  { title: 'See pods', kind: 'pods' },
  { title: 'See Deployments', kind: 'deployments.apps' },
  { title: 'See nodes', kind: 'nodes' },
  { title: 'Read logs', kind: 'pods', verb: 'get', subresource: 'log' },
  { title: 'Read Secrets', kind: 'secrets', verb: 'get' },
  { title: 'Change Deployments', kind: 'deployments.apps', verb: 'patch' },
  { title: 'Delete pods', kind: 'pods', verb: 'delete' },
];

/** What each cluster says that the user may do, for the things that users ask about most. */
export function reportAbilities(
  fleet: Pick<Fleet, 'clusters' | 'directory'>,
  { cluster: named, namespace: mentioned }: AccessRequest,
  caller: Caller,
): Pick<AccessReport, 'groups' | 'abilities' | 'clusters'> {
  const { user, permissions } = caller;
  if (!user) return { groups: [], abilities: [], clusters: [] };
  const clusters = named.length > 0 ? named : clustersKnownTo(caller, fleet);
  const scopes = ABILITIES.map(({ kind, verb, subresource }) =>
    permissions.of(kind, { clusters, mentioned, verb, subresource }),
  );
  return {
    groups: user.groups,
    abilities: ABILITIES.map(({ title }) => title),
    clusters: clusters.map((name) => ({
      name,
      ...userInfoIn(fleet.clusters.get(name).config, user),
      reach: scopes.map((scope) => reachOf(scope, name)),
    })),
  };
}

function reachOf(scope: Scope, name: string): Reach {
  const grant = scope.namespacesIn(name);
  if (grant === 'all') return { state: 'everywhere', namespaces: [], message: '' };
  const uncut = coverageOf([{ name, state: 'live', message: '', since: '' }]);
  const { state = 'forbidden', message = '' } = scope.qualify(uncut).clusters[0] ?? {};
  if (grant) return { state: 'namespaces', namespaces: [...grant].sort(), message };
  const unknown = state === 'syncing' ? 'checking' : 'unchecked';
  const isDenied = state === 'forbidden' || state === 'absent';
  return { state: isDenied ? 'nowhere' : unknown, namespaces: [], message };
}
