import type { FieldDiff, OwnerWarning } from '@/lib/api/features/actions';
import {
  leafChanges,
  ORDER_STEP,
  valueAtSteps,
  type LeafChange,
} from '@/lib/kube/diff/leaf-changes';
import { isSameJson } from '@/lib/kube/diff/merge-patch';
import { isKubeObject, type KubeObject } from '@/lib/kube/object';
import { HIDDEN, withoutSecretValues } from '@/lib/kube/secrets/secret';
import { withoutServerFields } from '@/lib/yaml/draft';
import { toYaml } from '@/lib/yaml/writer';
import { withReplicas } from './planners/scale';
import type { Answer } from './remote';

/** A shorter value is more likely to be a word of the warning than a quotation. */
const SHORTEST_QUOTED = 4;

/** How the answer to a dry run differs from the object. A Secret's values are left out. */
export function diffOf(before: KubeObject, answer: KubeObject): FieldDiff[] {
  const isScale = answer.kind === 'Scale' && answer.apiVersion === 'autoscaling/v1';
  const contentOf = (object: KubeObject): KubeObject =>
    isScale ? { metadata: { name: '' }, spec: object.spec } : withoutServerFields(object);
  const after = isScale ? withReplicas(answer) : answer;

  const shownBefore = withoutSecretValues(before);
  const shownAfter = withoutSecretValues(after);
  const textOf = (shown: KubeObject, value: unknown, { steps }: LeafChange): string | null => {
    if (value === undefined) return null;
    const isOrder = steps.at(-1) === ORDER_STEP;
    return isOrder || isSameJson(valueAtSteps(shown, steps), value)
      ? toYaml(value).trimEnd()
      : HIDDEN;
  };
  return leafChanges(contentOf(before), contentOf(after)).map((change) => ({
    path: change.path,
    before: textOf(shownBefore, change.before, change),
    after: textOf(shownAfter, change.after, change),
  }));
}

/** What the cluster warns of. An admission policy may quote a Secret's values, which are left out. */
export function warningsOf({ body, warnings }: Answer, live: KubeObject): OwnerWarning[] {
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
