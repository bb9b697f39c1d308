import type { Caller } from '@/lib/access/caller';
import type { Actions } from '@/lib/actions/actions';
import type { InstanceName } from '@/lib/api/controllers';
import { ApiError } from '@/lib/api/errors';
import type { CachePreview } from '@/lib/api/registries';
import type { CachePreviewRequest } from '@/lib/api/registry-requests';
import type { ClusterActionRequest } from '@/lib/api/requests';
import { systemClock } from '@/lib/async/clock';
import { SavedChanges } from '@/lib/database/saved-changes';
import type { Reader } from '@/lib/scatter/scatter-gather';
import { gossiper } from '@/lib/shards/gossip';
import { mergeCachePreviews } from '@/lib/shards/merges/cache';
import { rulePreviewer, type PreviewRule } from '@/lib/shards/merges/rule-preview';
import { SavedExchange } from '@/lib/shards/saved-exchange';
import type { Foundation } from './foundation';
import type { RuleParts } from './rule-parts';

/** What has to be done in every replica. */
export interface ShardParts {
  actOnCluster: Reader<ClusterActionRequest, void>;
  /** Returns whether the caller had such a run. */
  cancelRun: Reader<string, boolean>;
  restartController: Reader<InstanceName, void>;
  resumeRule: Reader<string, void>;
  previewRule: PreviewRule;
  previewRegistry: Reader<CachePreviewRequest, CachePreview>;
  /** Sends the other replicas what users have saved here, if there is anything new. */
  spreadSaved(): Promise<void>;
}

interface Context extends Foundation, RuleParts {
  actions: Actions;
  /** Another replica has changed what users save. */
  onSavedNews(): void;
}

const GOSSIP_MS = 1000;

/** Resolves once this replica has what the others know, so that it honours their sign-outs. */
export async function startShardParts(context: Context): Promise<ShardParts> {
  const { fleet, shards, actions, controllers, interpreters, registries } = context;
  const saved = new SavedExchange(new SavedChanges(context.database), shards, context.onSavedNews);
  const act = shards.command('cluster-action', (request: ClusterActionRequest) => {
    fleet.act(request);
    return null;
  });
  const cancel = shards.command('cancel', (run: string, caller: Caller) =>
    actions.cancel(run, caller),
  );
  const restart = shards.command('restart', (name: InstanceName) => controllers.restart(name));
  const resume = shards.command('resume', (name: string) => {
    interpreters.resume(name);
    return null;
  });
  const preview = shards.read('registry-preview', (draft: CachePreviewRequest) =>
    registries.preview(draft),
  );
  const previewRule = rulePreviewer(interpreters, shards);
  if (shards.hasPeers) await keepInTouch(context, saved);

  return {
    async actOnCluster(request, caller) {
      // A pause is saved, and reaches the others as all that is saved does.
      if (request.action === 'pause' || request.action === 'resume') fleet.act(request);
      else await act(request, caller);
    },
    async cancelRun(run, caller) {
      const results = await cancel(run, caller);
      const isCancelled = results.own || results.parts.includes(true);
      if (!isCancelled) results.demandAll('The run may be going on');
      return isCancelled;
    },
    async restartController(name, caller) {
      const results = await restart(name, caller);
      results.demandAll('It was not restarted everywhere');
      if (results.parts.includes(true)) return;
      const { controller, crd, cluster } = name;
      throw new ApiError(
        'not-found',
        `No ${controller} controller runs for ${crd} in "${cluster}".`,
      );
    },
    resumeRule: async (name, caller) =>
      (await resume(name, caller)).demandAll('It was not resumed everywhere'),
    previewRule,
    previewRegistry: async (draft, caller) => mergeCachePreviews(await preview(draft, caller)),
    spreadSaved: () => saved.spread(),
  };
}

async function keepInTouch(context: Context, saved: SavedExchange): Promise<void> {
  const { fleet, shards, board, interpreters, log, signal } = context;
  const gossip = gossiper(fleet, shards, {
    status: () => board.own,
    warn: (warning) => board.setWarning('replicas', warning),
    configuration: () => [interpreters.rules?.rules ?? [], fleet.policy.registries],
  });
  const exchange = (): Promise<unknown> =>
    Promise.all([gossip().then((heard) => board.hear(heard)), saved.catchUp()]).catch(
      (error: unknown) => {
        if (!signal.aborted) log.error({ err: error }, 'Cannot keep up with the other replicas.');
      },
    );
  await exchange();
  void (async () => {
    while ((await systemClock.sleep(GOSSIP_MS, signal), !signal.aborted)) await exchange();
  })();
}
