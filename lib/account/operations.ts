import { reportAbilities } from '@/lib/access/abilities';
import { clustersKnownTo } from '@/lib/access/cluster-view';
import type { Actions } from '@/lib/actions/actions';
import { ApiError } from '@/lib/api/errors';
import { credentialRequest, accessRequest, type AccessReport } from '@/lib/api/features/access';
import {
  savedViewsRequest,
  saveViewRequest,
  viewNameRequest,
} from '@/lib/api/features/saved-views';
import { noParameters } from '@/lib/api/parameters';
import { anyChange } from '@/lib/async/changes';
import { kubeconfigFor } from '@/lib/gateway/kubeconfig';
import { type Services, operation } from '@/lib/operations/operation';
import { commandPart } from '@/lib/scatter/scatter-gather';
import type { Sessions } from '@/lib/streaming/sessions';
import type { Auth } from './auth';
import type { SavedViewStore } from './saved-views';

interface AccountServices extends Services {
  actions: Pick<Actions, 'signOut'>;
  auth: Auth;
  savedViews: SavedViewStore;
  sessions: Pick<Sessions, 'signOut'>;
  /** PEM that clients must be told to trust, if any. */
  ca: string | undefined;
}

export const access = operation({
  summary: 'What the caller may do in each cluster, and their credentials.',
  input: accessRequest,
  run: (request, { caller }, { readers, auth }: AccountServices): AccessReport => ({
    viewer: auth.viewerOf(caller),
    ...reportAbilities(readers, request, caller),
    credentials: auth.credentials?.list(caller) ?? [],
  }),
  topic: {
    changes: ({ readers }) => readers.stateChanges,
    edits: ({ auth }) => auth.credentials?.changes ?? anyChange(),
  },
});

export const signOut = operation({
  summary: "Ends the caller's sign-in, and their runs, terminals and port-forwards.",
  input: noParameters,
  parts: {
    endSessions: commandPart((_: null, caller, { actions, sessions }: AccountServices) => {
      actions.signOut(caller);
      sessions.signOut(caller);
      return null;
    }),
  },
  async run(_, { ask, caller, exchange }, { auth }: AccountServices) {
    const next = await auth.access.signOut(exchange);
    await ask.endSessions(null, caller);
    return { next };
  },
});

export const kubeconfig = operation({
  summary: 'A kubeconfig with which kubectl reaches `/k8s` as the caller.',
  input: noParameters,
  format: 'yaml',
  run: (_, { caller, exchange }, { readers, auth, ca }: AccountServices) => ({
    fileName: 'fleetglass.kubeconfig',
    text: kubeconfigFor({
      origin: exchange.site,
      isBehindProxy: exchange.isBehindProxy ?? false,
      issueToken: () => auth.issueToken(caller),
      ca,
      clusters: clustersKnownTo(caller, readers),
    }),
  }),
});

export const listCredentials = operation({
  summary: 'The personal credentials that are in use.',
  input: noParameters,
  run: (_, { caller }, { auth }: AccountServices) => ({
    items: auth.credentials?.list(caller) ?? [],
  }),
});

export const revokeCredential = operation({
  summary: 'Revokes a personal credential.',
  input: credentialRequest,
  run({ id }, { caller }, { auth }: AccountServices) {
    if (!auth.credentials)
      throw new ApiError('not-found', 'With --auth token there are no personal credentials.');
    auth.credentials.revoke(id, caller);
    return { revoked: id };
  },
});

export const views = operation({
  summary: "The caller's saved views, and those that others share.",
  input: savedViewsRequest,
  run: (_, { caller }, { savedViews }: AccountServices) => savedViews.list(caller),
  topic: { changes: () => anyChange(), edits: ({ savedViews }) => savedViews.changes },
});

export const saveView = operation({
  summary: 'Saves a view.',
  input: saveViewRequest,
  run(view, { caller }, { savedViews }: AccountServices) {
    savedViews.save(view, caller);
    return view;
  },
});

export const deleteView = operation({
  summary: 'Deletes a saved view.',
  input: viewNameRequest,
  run({ name }, { caller }, { savedViews }: AccountServices) {
    savedViews.delete(name, caller);
    return { name };
  },
});
