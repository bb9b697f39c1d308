import { warningsOf } from '@/lib/actions/diff';
import { orExpected } from '@/lib/actions/preview';
import type { Review } from '@/lib/actions/procedure';
import { Refusal, sentenceOf } from '@/lib/actions/refusals';
import type { ActionTarget, OwnerWarning, TargetPreview } from '@/lib/api/features/actions';
import { CRDS } from '@/lib/clusters/default-kinds';
import { listSome } from '@/lib/clusters/status';
import { leafChanges } from '@/lib/kube/diff/leaf-changes';
import { applyMergePatch } from '@/lib/kube/diff/merge-patch';
import { isKubeObject, type KubeObject } from '@/lib/kube/object';
import { withoutSecretValues } from '@/lib/kube/secrets/secret';
import { appliedFingerprint } from './applied-fields';
import { describeConflicts, unacceptedOf } from './conflicts';
import { copyOf } from './copy';
import type { Entry } from './entries';
import { applyEntry, isUnfit } from './server-side';

const MOST_DRIFTING_FIELDS = 20;

/** How an API server says that an object refers to one that does not exist. */
const MISSING = /"([^"]+)" not found|with name (\S+) was found/;

export interface ApplyReview extends Review {
  fingerprintKey: string;
  reportDrift: boolean;
  /** The previews of this cluster's earlier stages, by name. */
  earlier: Map<string, TargetPreview[]>;
}

export async function previewEntry(
  entry: Entry,
  given: ActionTarget,
  review: ApplyReview,
): Promise<TargetPreview> {
  if (entry.failure) throw entry.failure;
  const target = { ...entry.target, fingerprints: given.fingerprints };
  const earlierOf = (kind: string, name: string): TargetPreview | undefined =>
    review.earlier.get(name)?.find((one) => one.target.kind === kind);
  const namespace = earlierOf('namespaces', target.namespace);
  const crd = earlierOf(CRDS, target.kind);

  for (const [title, holder] of [
    ['Namespace', namespace],
    ['CRD', crd],
  ] as const) {
    if (!holder || holder.target.uid) continue;
    const { name } = holder.target;
    if (holder.state === 'ready')
      return unvalidated(entry, target, `its ${title} ${name} does not exist yet`, review);
  }
  try {
    return await dryRun(entry, target, review);
  } catch (error) {
    const [, quoted, plain] = MISSING.exec(sentenceOf(error)) ?? [];
    const missing = review.earlier
      .get(quoted ?? plain ?? '')
      ?.find((one) => one.state === 'ready' && !one.target.uid);
    let cause: string;
    if (missing) cause = `${missing.target.name}, which it needs, does not exist yet`;
    else if (isUnfit(error) && crd?.state === 'ready') {
      cause = `its CRD is about to change. The present one refuses it: ${sentenceOf(error).slice(0, -1)}`;
    } else throw error;
    // A version that the CRD has yet to serve cannot be read.
    const { served, ...preferred } = entry.address;
    const live = await review.remote.find(
      review.remote.serves(target.kind) ? preferred : entry.address,
    );
    return unvalidated(entry, target, cause, review, live);
  }
}

function pinnedTo(live: KubeObject | undefined, target: ActionTarget, key: string): ActionTarget {
  return { ...target, uid: live?.metadata.uid, appliedFingerprint: appliedFingerprint(live, key) };
}

function unvalidated(
  { object }: Entry,
  target: ActionTarget,
  cause: string,
  { diffs, fingerprintKey }: ApplyReview,
  live?: KubeObject,
): TargetPreview {
  return {
    target: pinnedTo(live, target, fingerprintKey),
    state: 'ready',
    message: `Would be ${live ? 'changed' : 'created'}. It was not validated, because ${cause}.`,
    ...(live
      ? diffs.ofChange(target, live, applyMergePatch(live, object) as KubeObject)
      : diffs.ofCreation(target, copyOf(object, target.kind))),
    warnings: [],
  };
}

async function dryRun(
  entry: Entry,
  given: ActionTarget,
  review: ApplyReview,
): Promise<TargetPreview> {
  const { remote, owners, diffs, fingerprintKey } = review;
  const { live, answer, conflicts } = await applyEntry(entry, {
    remote,
    fingerprintKey,
    send: (write, now) =>
      orExpected(remote.dryRun(entry.address, write), () => applyMergePatch(now, entry.object)),
  });
  const { body } = answer;
  if (!isKubeObject(body)) throw new Refusal('The cluster did not answer with an object.');
  const target = pinnedTo(live, given, fingerprintKey);
  const said = warningsOf(answer, live ?? entry.object);
  if (!live) {
    const diff = diffs.ofCreation(target, copyOf(body, target.kind));
    return { target, state: 'ready', message: 'Would be created.', ...diff, warnings: said };
  }

  const diff = diffs.ofChange(target, live, body);
  const drift = review.reportDrift ? driftOf(entry, body) : [];
  if (diff.changes.length === 0) {
    const message =
      drift.length > 0 ? 'An apply would change nothing.' : 'It already matches the manifest.';
    return { target, state: 'unchanged', message, ...diff, warnings: [...said, ...drift] };
  }
  const warnings = [
    ...(live.metadata.deletionTimestamp ? [{ message: 'It is being deleted.' }] : []),
    ...said,
    ...drift,
    ...(await owners.warningsFor({ target, live, remote }, diff.changes)),
  ];
  const found = { target, ...diff, warnings, ...(conflicts.length > 0 && { conflicts }) };
  const unaccepted = unacceptedOf(conflicts, target);
  if (unaccepted.length > 0)
    return { ...found, state: 'conflict', message: describeConflicts(unaccepted) };
  const paths = listSome(diff.changes.map(({ path }) => path));
  return { ...found, state: 'ready', message: `Would change ${paths}.` };
}

/** Server-side apply removes only fields that it applied before, and the cluster adds its own. */
function driftOf({ object, target: { kind } }: Entry, result: KubeObject): OwnerWarning[] {
  // A Secret's values are not compared.
  const comparable = (one: KubeObject): KubeObject => withoutSecretValues(copyOf(one, kind));
  const paths = leafChanges(comparable(object), comparable(result)).map(({ path }) => path);
  if (paths.length === 0) return [];
  const fields = listSome(paths, MOST_DRIFTING_FIELDS);
  const message = `It would still differ from the manifest in ${fields}. An apply does not remove what others have set; edit the object for that.`;
  return [{ message }];
}
