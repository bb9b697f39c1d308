import type { ActionTarget, FieldDiff, OwnerWarning } from '@/lib/api/features/actions';
import {
  leafChanges,
  ORDER_STEP,
  valueAtSteps,
  type LeafChange,
} from '@/lib/kube/diff/leaf-changes';
import { isSameJson } from '@/lib/kube/diff/merge-patch';
import { stringifyLosslessJson } from '@/lib/kube/json';
import { isKubeObject, isRecord, valueAt, type KubeObject } from '@/lib/kube/object';
import { HIDDEN, withoutSecretValues } from '@/lib/kube/secrets/secret';
import { withoutServerFields } from '@/lib/yaml/draft';
import { toYaml } from '@/lib/yaml/writer';
import { changedLines, lineDiff, withCommonContext } from './line-diff';
import { once } from './once';
import { withReplicas } from './planners/scale';
import type { Answer } from './remote';

/** A shorter value is more likely to be a word of the warning than a quotation. */
const SHORTEST_QUOTED = 4;

export const HIDDEN_AND_NEW = '(hidden, new)';

/** The parts of an object and of a dry run's answer that are compared. */
function sidesOf(before: KubeObject, answer: KubeObject): [KubeObject, KubeObject] {
  const isScale = answer.kind === 'Scale' && answer.apiVersion === 'autoscaling/v1';
  const contentOf = (object: KubeObject): KubeObject =>
    isScale ? { metadata: { name: '' }, spec: object.spec } : withoutServerFields(object);
  return [contentOf(before), contentOf(isScale ? withReplicas(answer) : answer)];
}

/** How the answer to a dry run differs from the object. A Secret's values are left out. */
export function diffOf(live: KubeObject, answer: KubeObject): FieldDiff[] {
  const [before, after] = sidesOf(live, answer);
  const shownBefore = withoutSecretValues(before);
  const shownAfter = withoutSecretValues(after);
  const textOf = (shown: KubeObject, value: unknown, { steps }: LeafChange): string | null => {
    if (value === undefined) return null;
    const isOrder = steps.at(-1) === ORDER_STEP;
    return isOrder || isSameJson(valueAtSteps(shown, steps), value)
      ? toYaml(value).trimEnd()
      : HIDDEN;
  };
  return leafChanges(before, after).map((change) => ({
    path: change.path,
    before: textOf(shownBefore, change.before, change),
    after: textOf(shownAfter, change.after, change),
  }));
}

export interface Diff {
  changes: FieldDiff[];
  diff?: number;
}

/**
 * The line diffs of one preview. An object that has the same changes in many clusters has one, with
 * only the context lines that are the same in all of them.
 */
export class Diffs {
  readonly texts: string[] = [];
  private readonly indexes = new Map<string, number>();
  private readonly creations = new Map<string, Diff>();

  ofChange(target: ActionTarget, live: KubeObject, answer: KubeObject): Diff {
    return this.add(target, diffOf(live, answer), () => {
      const [before, after] = sidesOf(live, answer);
      // A Scale has only a spec to show.
      const textOf = (side: KubeObject): string =>
        toYaml(side.kind ? shownOf(side, before) : { spec: side.spec });
      return lineDiff(textOf(before), textOf(after));
    });
  }

  /** A new object has one change for each of its top-level fields. */
  ofCreation(target: ActionTarget, object: KubeObject): Diff {
    const shown = shownOf(object, object);
    const key = [target.kind, target.namespace, target.name, stringifyLosslessJson(shown)];
    return once(this.creations, key, () => {
      const changes = Object.entries(shown).map(([path, value]) => ({
        path,
        before: null,
        after: toYaml(value).trimEnd(),
      }));
      return this.add(target, changes, () => lineDiff('', toYaml(shown)));
    });
  }

  private add(
    { kind, namespace, name }: ActionTarget,
    changes: FieldDiff[],
    write: () => string,
  ): Diff {
    if (changes.length === 0) return { changes };
    const text = write();
    const key = [kind, namespace, name, changes, changedLines(text)];
    const diff = once(this.indexes, key, () => this.texts.push(text) - 1);
    this.texts[diff] = withCommonContext(this.texts[diff]!, text);
    return { changes, diff };
  }
}

/** The object with a word in the place of each Secret value, which says whether `earlier` had that value. */
function shownOf(object: KubeObject, earlier: KubeObject): KubeObject {
  function mask(shown: unknown, real: unknown, old: unknown): unknown {
    if (shown === real) return real;
    if (Array.isArray(shown)) {
      return shown.map((item, at) => mask(item, valueAtSteps(real, [at]), valueAtSteps(old, [at])));
    }
    if (!isRecord(shown)) return real === old ? HIDDEN : HIDDEN_AND_NEW;
    return Object.fromEntries(
      Object.entries(shown).map(([key, one]) => [
        key,
        mask(one, valueAt(real, key), valueAt(old, key)),
      ]),
    );
  }
  return mask(withoutSecretValues(object), object, earlier) as KubeObject;
}

/** What the cluster warns of. An admission policy may quote a Secret's values, which are left out. */
export function warningsOf({ body, warnings }: Answer, live: KubeObject): OwnerWarning[] {
  if (warnings.length === 0) return [];
  const values = [live, body]
    .filter(isKubeObject)
    .flatMap((object) => leafChanges(withoutSecretValues(object), object))
    .flatMap(({ after }) => (typeof after === 'string' ? after : []))
    .flatMap((value) => [value, Buffer.from(value, 'base64').toString().trim()])
    .filter(({ length }) => length >= SHORTEST_QUOTED);
  return warnings.map((warning) => ({
    message: values.reduce((text, value) => text.replaceAll(value, HIDDEN), warning),
  }));
}
