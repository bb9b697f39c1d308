import { Refusal } from '@/lib/actions/refusals';
import { labelSelectorText } from '@/lib/formats/label-selectors';
import { applyMergePatch, isSameJson } from '@/lib/kube/diff/merge-patch';
import {
  LAST_APPLIED,
  listAt,
  textAt,
  valueAt,
  type KubeObject,
  type ObjectMeta,
} from '@/lib/kube/object';
import {
  atVersionOf,
  patchTo,
  patchWith,
  type Planner,
  type Plan,
  type LiveTarget,
} from './planner';

/** Twice the default `revisionHistoryLimit`. */
const MOST_CHOICES = 20;

interface RevisionKind {
  kind: string;
  numberOf(revision: KubeObject): number;
  templateOf(revision: KubeObject): unknown;
  /** The annotations that the workload has once it is back at that revision. */
  annotationsAt(revision: KubeObject, live: KubeObject): ObjectMeta['annotations'];
}

/** The annotations in which kubectl and the Deployment controller keep their own state. */
function isBookkeeping(key: string): boolean {
  return (
    key === LAST_APPLIED || /^(deployment\.kubernetes\.io\/|deprecated\.deployment\.)/.test(key)
  );
}

const REPLICA_SETS: RevisionKind = {
  kind: 'replicasets.apps',
  numberOf: (set) =>
    Number(textAt(set, 'metadata', 'annotations', 'deployment.kubernetes.io/revision')),
  templateOf: (set) =>
    applyMergePatch(valueAt(set, 'spec', 'template'), {
      metadata: { labels: { 'pod-template-hash': null } },
    }),
  // The controller copies a Deployment's annotations to its current ReplicaSet, so those of the
  // bad revision would otherwise replace the good one's.
  annotationsAt: (set, live) =>
    Object.fromEntries([
      ...Object.entries(live.metadata.annotations ?? {}).filter(([key]) => isBookkeeping(key)),
      ...Object.entries(set.metadata.annotations ?? {}).filter(([key]) => !isBookkeeping(key)),
    ]),
};

const CONTROLLER_REVISIONS: RevisionKind = {
  kind: 'controllerrevisions.apps',
  numberOf: ({ revision }) => Number(revision),
  templateOf: ({ data }) => applyMergePatch(valueAt(data, 'spec', 'template'), { $patch: null }),
  annotationsAt: (_, live) => live.metadata.annotations,
};

function refusePaused(live: KubeObject): void {
  if (valueAt(live, 'spec', 'paused') === true) {
    throw new Refusal('Its rollout is paused. Resume it first.');
  }
}

/** Sets the same annotation as `kubectl rollout restart`. */
export function restart(at: string): Planner {
  const annotations = { 'kubectl.kubernetes.io/restartedAt': at };
  return ({ live }) => {
    refusePaused(live);
    const waits = textAt(live, 'spec', 'updateStrategy', 'type') === 'OnDelete';
    const describe = (verb: string): string =>
      waits
        ? `Its strategy is OnDelete, so each pod ${verb} replaced only once it is deleted.`
        : `Its pods ${verb} replaced.`;
    const change = { spec: { template: { metadata: { annotations } } } };
    return {
      ...patchWith(live, change, describe('will be')),
      forecast: () => describe('would be'),
    };
  };
}

/** Goes to the revision that the target names, so that a second try does not undo the undo. */
export async function undo({ target, live, remote }: LiveTarget): Promise<Plan> {
  refusePaused(live);
  const { kind, numberOf, templateOf, annotationsAt } =
    target.kind === 'deployments.apps' ? REPLICA_SETS : CONTROLLER_REVISIONS;
  const selector = labelSelectorText(valueAt(live, 'spec', 'selector'));
  const revisions = (await remote.list({ kind, namespace: target.namespace }, selector))
    .filter(({ metadata }) =>
      metadata.ownerReferences?.some(({ uid }) => uid === live.metadata.uid),
    )
    .filter((revision) => numberOf(revision) > 0)
    .sort((left, right) => numberOf(right) - numberOf(left));
  const chosen = target.revision
    ? revisions.find(({ metadata }) => metadata.name === target.revision)
    : revisions[1];
  if (!chosen) {
    throw new Refusal(
      target.revision ? `Its revision ${target.revision} is gone.` : 'It has no earlier revision.',
    );
  }
  const template = templateOf(chosen);
  if (isSameJson(template, valueAt(live, 'spec', 'template'))) {
    throw new Refusal(`It already has the template of revision ${numberOf(chosen)}.`, 'unchanged');
  }
  const metadata = { ...live.metadata, annotations: annotationsAt(chosen, live) };
  const wanted = { ...live, metadata, spec: { ...(live.spec as object), template } };
  const plan = patchTo(live, wanted, `Rolls back to revision ${numberOf(chosen)}.`);
  const choices = revisions.slice(1, 1 + MOST_CHOICES).map((revision) => ({
    name: revision.metadata.name,
    number: numberOf(revision),
    createdAt: revision.metadata.creationTimestamp ?? '',
    images: listAt(templateOf(revision), 'spec', 'containers').map((one) => textAt(one, 'image')),
  }));
  return {
    ...atVersionOf(live, plan),
    forecast: () => `Would roll back to revision ${numberOf(chosen)}.`,
    pinned: { revision: chosen.metadata.name },
    revisions: choices,
  };
}
