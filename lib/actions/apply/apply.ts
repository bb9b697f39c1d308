import { once } from '@/lib/actions/once';
import { DryRuns } from '@/lib/actions/preview';
import type { Procedure, Review, Writing } from '@/lib/actions/procedure';
import type { Remote } from '@/lib/actions/remote';
import { ApiError } from '@/lib/api/errors';
import type {
  ActionOf,
  ActionTarget,
  TargetPreview,
  TargetResult,
} from '@/lib/api/features/actions';
import { LIMITS } from '@/lib/api/limits';
import { targetKey } from '@/lib/api/values/actions';
import { groupByKey } from '@/lib/kube/group-by';
import { compareText } from '@/lib/kube/text';
import { entriesIn, guessedKindId, type Entry } from './entries';
import { inStages } from './kinds';
import { readItems, type Item } from './manifest';
import { previewEntry } from './preview';
import { ClusterWriter } from './write';

const DRY_RUNS_AT_ONCE = 16;

/** What a preview adds to a target: its uid and fingerprint, and room for the rest of a run's request. */
const ADDED_BYTES_PER_TARGET = 104;

/** Server-side apply of one manifest to some clusters. */
export class Apply implements Procedure {
  private readonly items: Item[];
  /** By the key of their target. `resolve` fills it. */
  private readonly entries = new Map<string, Entry>();
  private namesakes: Map<string, Entry[]> | undefined;
  private readonly writers = new Map<string, ClusterWriter>();

  /** Throws if the manifest has a mistake, or is over the limit. */
  constructor(
    private readonly action: ActionOf<'apply'>,
    private readonly remotes: Map<string, Remote>,
    private readonly fingerprintKey: string,
  ) {
    this.items = readItems(action.manifest);
    const count = this.items.length * remotes.size;
    if (count > LIMITS.appliedObjects) {
      const message = `This would apply ${count.toLocaleString('en')} objects over all clusters, which is over the limit of 10,000.`;
      throw new ApiError('limit-exceeded', message);
    }
  }

  /** Without targets, these are all objects of the manifest in all of the clusters. */
  async resolve(given: ActionTarget[]): Promise<ActionTarget[]> {
    if (this.entries.size === 0) await this.place();
    if (given.length === 0) return this.allTargets();
    const targets = given.map((target) => ({ ...target, ...this.entryFor(target).target }));
    return [...new Map(targets.map((target) => [targetKey(target), target])).values()].sort(
      (left, right) => compareText(left.cluster, right.cluster),
    );
  }

  async preview(targets: ActionTarget[], review: Review): Promise<TargetPreview[]> {
    const { fingerprintKey, action } = this;
    const dryRuns = new DryRuns(DRY_RUNS_AT_ONCE);
    let previews: TargetPreview[] = [];
    for (const stage of inStages(targets)) {
      const earlier = groupByKey(previews, ({ target }) => target.name);
      const context = {
        ...review,
        earlier,
        fingerprintKey,
        reportDrift: action.reportDrift ?? false,
      };
      const own = await dryRuns.of(stage, (target) =>
        previewEntry(this.entryFor(target), target, context),
      );
      previews = previews.concat(own);
    }
    return previews;
  }

  stages(targets: ActionTarget[]): ActionTarget[][] {
    return inStages(targets);
  }

  write(target: ActionTarget, writing: Writing): Promise<TargetResult> {
    const writer = once(this.writers, target.cluster, () => new ClusterWriter(this.fingerprintKey));
    return writer.write(this.entryFor(target), target, writing);
  }

  private async place(): Promise<void> {
    const namespace = this.action.namespace || 'default';
    const placed = await Promise.all(
      [...this.remotes]
        .sort(([left], [right]) => compareText(left, right))
        .map(([cluster, remote]) => entriesIn(cluster, remote, this.items, namespace)),
    );
    for (const entry of placed.flat()) this.entries.set(targetKey(entry.target), entry);
  }

  /** Throws if a run, which repeats them beside the manifest, would be too large a request. */
  private allTargets(): ActionTarget[] {
    const targets = [...this.entries.values()].map(({ target }) => target);
    const bytes = Buffer.byteLength(JSON.stringify([this.action, targets]));
    if (bytes + targets.length * ADDED_BYTES_PER_TARGET <= LIMITS.requestBodyBytes) return targets;
    const message = 'The manifest and its targets are over the limit of 8 MiB. Apply it in parts.';
    throw new ApiError('too-large', message);
  }

  /**
   * While a cluster cannot say how it serves a kind, a target has only a guess at the kind's id. So
   * the id may differ between a preview and the next request, and then the name decides.
   */
  private entryFor(target: ActionTarget): Entry {
    const exact = this.entries.get(targetKey(target));
    if (exact) return exact;
    const { cluster, kind, namespace, name } = target;
    this.namesakes ??= groupByKey(this.entries.values(), (entry) => entry.target.name);
    const found = this.namesakes.get(name)?.find(({ item, target: own, failure }) => {
      const isOfKind = failure
        ? kind.split('.').slice(1).join('.') === item.group
        : kind === guessedKindId(item);
      const isInNamespace = !namespace || !own.namespace || namespace === own.namespace;
      return own.cluster === cluster && isOfKind && isInNamespace;
    });
    if (found) return found;
    throw new ApiError(
      'bad-request',
      `The action has no ${kind} "${name}" for the cluster "${cluster}".`,
    );
  }
}
