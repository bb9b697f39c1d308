import { diffOf } from '@/lib/actions/diff';
import { fingerprint } from '@/lib/actions/fingerprint';
import { Refusal } from '@/lib/actions/refusals';
import { withStringDataEncoded } from '@/lib/actions/string-data';
import type { Action } from '@/lib/api/features/actions';
import { listSome } from '@/lib/clusters/status';
import { leafChanges, valueAtSteps, type Step } from '@/lib/kube/diff/leaf-changes';
import { isSameJson } from '@/lib/kube/diff/merge-patch';
import { mergeThreeWay, type Conflict } from '@/lib/kube/diff/three-way';
import { isKubeObject, type KubeObject } from '@/lib/kube/object';
import { withoutSecretValues } from '@/lib/kube/secrets/secret';
import { readEdit } from '@/lib/yaml/draft';
import { pathIn } from '@/lib/yaml/manifests';
import { refuseUnfitRenames, withHiddenValues, type Rename } from './hidden-values';
import { atVersionOf, patchTo, type Planner, type LiveTarget } from './planner';

type Edit = ReturnType<typeof readEdit>;

/**
 * Writes only what the draft changed, on top of whatever else has happened to the object.
 */
export function edit(action: Extract<Action, { type: 'edit' }>, key: string): Planner {
  const sides = readEdit(action);
  return (liveTarget) => {
    const { target, live } = liveTarget;
    const { wanted, conflicts, hidden, renames } = merge(sides, liveTarget);
    const fingerprintOf = ({ path, value }: Conflict): string =>
      fingerprint(key, ['edit', live.metadata.uid, path, value ?? null]);

    const replaced = hidden.filter(({ isReplaced }) => isReplaced);
    const known = target.fingerprints;
    const unseen = known
      ? [...conflicts, ...replaced].filter((one) => !known.includes(fingerprintOf(one)))
      : conflicts.filter(() => !action.overwrite);
    if (unseen.length > 0) {
      const paths = [...new Set(unseen.map(({ path }) => path))].join(', ');
      const message = `The cluster no longer has the value that you edited in ${paths}.`;
      throw new Refusal(message, 'conflict');
    }

    const paths = leafChanges(live, wanted).map(({ path }) => path);
    if (paths.length === 0) {
      const isOfStatus = !isSameJson(sides.base.status, sides.draft.status);
      const message = isOfStatus
        ? 'An edit leaves its status alone.'
        : 'There is nothing to change.';
      throw new Refusal(message, 'unchanged', { fingerprints: known ?? hidden.map(fingerprintOf) });
    }
    const changedIn = (answer: unknown): string[] =>
      isKubeObject(answer) ? diffOf(live, answer).map(({ path }) => path) : paths;
    return atVersionOf(live, {
      ...patchTo(live, wanted, summaryOf(paths, renames)),
      pinned: { fingerprints: known ?? [...conflicts, ...replaced].map(fingerprintOf) },
      explain: (refusal) => withDraftLine(refusal, sides),
      report: (answer) => summaryOf(changedIn(answer), renames),
      forecast: (answer) => forecastOf(changedIn(answer), renames),
    });
  };
}

function summaryOf(paths: string[], renames: Rename[]): string {
  if (paths.length === 0) return 'The cluster kept it as it was.';
  const moves = renames.map(({ from, to }) => `Moves the value of ${from} to ${to}.`);
  return [...moves, `Changes ${listSome(paths)}.`].join(' ');
}

function forecastOf(paths: string[], renames: Rename[]): string {
  if (paths.length === 0) return 'The cluster would keep it as it is.';
  const moves = renames.map(({ from, to }) => `Would move the value of ${from} to ${to}.`);
  return [...moves, `Would change ${listSome(paths)}.`].join(' ');
}

interface Merge {
  wanted: KubeObject;
  conflicts: Conflict[];
  /** The live values that the editor does not show. */
  hidden: (Conflict & { isReplaced: boolean })[];
  renames: Rename[];
}

function merge({ base, draft }: Edit, { target, live, remote }: LiveTarget): Merge {
  const { apiVersion, kind } = base;
  if (apiVersion !== live.apiVersion || kind !== live.kind) {
    throw new Refusal(
      `The draft is of ${apiVersion} ${kind}, and this is ${live.apiVersion} ${live.kind}.`,
    );
  }
  // Users remove the status to tidy a draft, and a cluster ignores one that has a subresource.
  const keepsStatus = !draft.status || remote.hasSubresource(target.kind, 'status');
  const mine = keepsStatus ? { ...draft, status: base.status } : draft;
  const shown = withoutSecretValues(live);
  // A base that was read with kubectl has the values.
  const theirs = isSameJson(withoutSecretValues(base), base) ? shown : live;
  const { value, conflicts, missing } = mergeThreeWay(base, mine, theirs);
  if (missing.length > 0) {
    throw new Refusal(`It has no ${listSome(missing)}, which the draft changes.`);
  }

  if (shown !== live) refuseUnfitRenames(base, mine, shown);
  const { value: complete, renames } = withHiddenValues(value, { shown, real: live });
  const restored = complete as KubeObject;
  const wanted = target.kind === 'secrets' ? withStringDataEncoded(restored) : restored;
  const hidden = leafChanges(shown, live).map(({ path, steps, after }) => ({
    path,
    value: after,
    isReplaced: !isSameJson(valueAtSteps(wanted, steps), after),
  }));
  return { wanted, conflicts, hidden, renames };
}

/** How an API server names a field that it does not know, cannot decode, or finds invalid. */
const UNKNOWN_FIELD = /unknown field "([^"]+)".*/;
const WRONG_TYPE = /cannot unmarshal (\w+).* into Go struct field \w*\.(\S+) of type (\S+)/;
const INVALID_FIELD = /is invalid: \[?(?!patch:)([\w.[\]/-]+): /;

/** A cluster's refusal of an edit, with the line of the draft where it names a field. */
function withDraftLine(refusal: string, edit: Edit): string {
  const at = (path: PropertyKey[], text: string): string =>
    `At line ${edit.lineOf(path)} of the draft: ${text}`;
  const unknown = UNKNOWN_FIELD.exec(refusal);
  if (unknown) return at(pathIn(unknown[1]!), unknown[0]);
  const [, found, goField, wanted] = WRONG_TYPE.exec(refusal) ?? [];
  if (goField) {
    // Go names its embedded structs too, and those begin with a capital.
    const keys = goField.split('.').filter((key) => /^[a-z]/.test(key));
    return at(changedAt(keys, edit), `${keys.join('.')} takes ${wanted}, but is given: ${found}`);
  }
  const invalid = INVALID_FIELD.exec(refusal);
  return invalid ? at(pathIn(invalid[1]!), refusal) : refusal;
}

/**
 * Go's error does not say which item of a list it means, so this picks one that the draft changed.
 */
function changedAt(keys: string[], { base, draft }: Edit): PropertyKey[] {
  const isUnder = (steps: Step[]): boolean => {
    const own = steps.filter((step) => typeof step === 'string');
    return keys.every((key, index) => own[index] === key);
  };
  const steps: Step[] = leafChanges(base, draft).find((one) => isUnder(one.steps))?.steps ?? keys;
  return steps.map((step, index) => {
    if (typeof step !== 'object') return step;
    const list = valueAtSteps(draft, steps.slice(0, index));
    return Array.isArray(list) ? list.indexOf(valueAtSteps(list, [step])) : 0;
  });
}
