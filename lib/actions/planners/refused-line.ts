import { leafChanges, valueAtSteps, type Step } from '@/lib/kube/leaf-changes';
import type { readEdit } from '@/lib/yaml/draft';
import { pathIn } from '@/lib/yaml/manifests';

type Edit = ReturnType<typeof readEdit>;

/** How an API server names a field that it does not know, cannot decode, or finds invalid. */
const UNKNOWN_FIELD = /unknown field "([^"]+)".*/;
const WRONG_TYPE = /cannot unmarshal (\w+).* into Go struct field \w*\.(\S+) of type (\S+)/;
const INVALID_FIELD = /is invalid: \[?(?!patch:)([\w.[\]/-]+): /;

/** A cluster's refusal of an edit, with the line of the draft where it names a field. */
export function withDraftLine(refusal: string, edit: Edit): string {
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

/** Go leaves out which item of a list it means. It is one that the draft changed. */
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
