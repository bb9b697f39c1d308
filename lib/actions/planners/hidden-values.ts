import { Refusal } from '@/lib/actions/refusals';
import {
  leafChanges,
  pathOf,
  valueAtSteps,
  type LeafChange,
  type Step,
} from '@/lib/kube/diff/leaf-changes';
import { isSameJson } from '@/lib/kube/diff/merge-patch';
import { isRecord, textAt, valueAt } from '@/lib/kube/object';
import { isSecretObject } from '@/lib/kube/secrets/secret';
import { HIDDEN_MANIFEST } from '@/lib/kube/secrets/secret-manifest';
import { EMPTY_VALUE } from '@/lib/yaml/draft';

/** A part of an object as the editor shows it, and as the cluster has it. */
interface Source {
  shown: unknown;
  real: unknown;
}

/** An entry of a map or an item of a list, as the cluster has it. */
interface Entry extends Source {
  step: Step;
}

/** An entry of a map or an item of a list in the draft, and the live one that it corresponds to. */
interface Child {
  step: Step;
  edited: unknown;
  source: Entry | undefined;
}

/** The paths between which a hidden value moves. */
export interface Rename {
  from: string;
  to: string;
}

const VALUE_FIELDS = ['data', 'stringData'];

/**
 * Puts back what the editor did not show. `edited` is `shown` with the user's changes, and whatever
 * `shown` has blanked or left out of `real` is hidden. A hidden value follows its key or its list
 * item through a rename or a move. Throws a Refusal rather than guess which value a blank stands for.
 */
export function withHiddenValues(
  edited: unknown,
  source: Source,
): { value: unknown; renames: Rename[] } {
  const renames: Rename[] = [];
  const value = restore(edited, source, [], renames);
  return { value, renames: renames.filter(({ from, to }) => from !== to) };
}

/** A rename moves a value only in an object that has the old key, and has not the new one. */
export function refuseUnfitRenames(base: unknown, draft: unknown, shown: unknown): void {
  const changes = leafChanges(base, isRecord(draft) ? withBlanksUnderData(draft, base) : draft);
  const has = ({ steps }: LeafChange): boolean => valueAtSteps(shown, steps) !== undefined;
  const parentOf = ({ steps }: LeafChange): string => pathOf(steps.slice(0, -1));
  const added = changes.filter(({ before, after }) => before === undefined && isBlank(after));
  for (const old of changes.filter(({ before, after }) => isBlank(before) && after === undefined)) {
    const renamed = added.find((one) => parentOf(one) === parentOf(old));
    if (!renamed || has(old) !== has(renamed)) continue;
    const cause = has(old)
      ? `it has ${renamed.path} already.`
      : `it has no such key, so ${noValueAt(renamed.steps)}`;
    throw new Refusal(`The draft renames ${old.path}, but ${cause}`);
  }
}

function restore(edited: unknown, source: Source, steps: Step[], renames: Rename[]): unknown {
  const { shown, real } = source;
  if (isSameJson(edited, shown)) return real;
  if (isRecord(edited) && isRecord(real)) {
    return restoreMap(edited, { shown, real }, steps, renames);
  }
  if (Array.isArray(edited) && Array.isArray(shown) && Array.isArray(real)) {
    const sources = shown.map((item, step): Entry => ({ step, shown: item, real: real[step] }));
    return restoreChildren(pairItems(edited, sources, steps), sources, steps, renames);
  }
  return isHiddenText(source) && isBlank(edited) ? real : withEmptyValues(edited, steps);
}

function restoreMap(
  given: Record<string, unknown>,
  { shown, real }: Source & { real: Record<string, unknown> },
  steps: Step[],
  renames: Rename[],
): Record<string, unknown> {
  // Annotations that hold a copy of the values are hidden entirely, and stay even if the visible
  // ones are removed.
  const hidesAnnotations = !isSameJson(valueAt(shown, 'annotations'), real.annotations);
  const edited = withBlanksUnderData(given, real);
  if (hidesAnnotations) edited.annotations ??= {};

  const sources = new Map(
    Object.keys(real).map((key): [string, Entry] => [
      key,
      { step: key, shown: valueAt(shown, key), real: real[key] },
    ]),
  );
  const keys = Object.keys(edited);
  const children = keys.map((key) => ({
    step: key,
    edited: edited[key],
    source: sources.get(key),
  }));
  const onShow = [...sources.values()].filter((one) => one.shown !== undefined);
  const values = restoreChildren(children, onShow, steps, renames);
  if (isSecretObject(edited)) refuseNewBlanks(edited, real, steps, renames);
  const leftOut = Object.entries(real).filter(([key]) => valueAt(shown, key) === undefined);
  return Object.fromEntries([...leftOut, ...keys.map((key, index) => [key, values[index]])]);
}

function restoreChildren(
  children: Child[],
  sources: Entry[],
  steps: Step[],
  renames: Rename[],
): unknown[] {
  const used = new Set(children.map(({ source }) => source));
  const removed = sources.filter((one) => !used.has(one) && !isSameJson(one.shown, one.real));
  const renamed = children.filter(
    ({ edited, source }) => !source && (isBlank(edited) || blankValuesIn(edited).length > 0),
  );
  if (renamed[0] && removed[0]) {
    const to = pathOf([...steps, renamed[0].step]);
    // In a rotation, the new key may be meant for the value that is overwritten.
    if (renamed.length > 1 || removed.length > 1 || children.some(overwritesHiddenText)) {
      throw new Refusal(
        `It is not clear which hidden value belongs in ${to}. Rename one at a time in an edit of its own, or write its value.`,
      );
    }
    renamed[0].source = removed[0];
    renames.push({ from: pathOf([...steps, removed[0].step]), to });
  }
  return children.map(({ step, edited, source }) =>
    source
      ? restore(edited, source, [...steps, step], renames)
      : withEmptyValues(edited, [...steps, step]),
  );
}

/** A blank means the hidden value, so a new key of a Secret can be blank only if it is a rename. */
function refuseNewBlanks(secret: unknown, real: unknown, steps: Step[], renames: Rename[]): void {
  for (const blank of blankValuesIn(secret)) {
    const isNewKey = blank.length > 1 && valueAtSteps(real, blank) === undefined;
    const path = [...steps, ...blank];
    if (isNewKey && !renames.some(({ to }) => to === pathOf(path))) {
      throw new Refusal(noValueAt(path));
    }
  }
}

/**
 * Pairs items by their name, by the name of the manifest that they are or hold, or else by content.
 */
function pairItems(items: unknown[], sources: Entry[], steps: Step[]): Child[] {
  const unused = new Set(sources);
  const children = items.map((edited, step): Child => ({ step, edited, source: undefined }));
  const tests = [
    isSameJson,
    (left: unknown, right: unknown) => namesIn(left) !== '' && namesIn(left) === namesIn(right),
  ];
  for (const isSame of tests) {
    for (const child of children.filter(({ source }) => !source)) {
      child.source = [...unused].find(({ shown }) => isSame(shown, child.edited));
      if (child.source) unused.delete(child.source);
    }
  }
  const isLookalike = (left: Source): boolean =>
    children.some(
      ({ source }) =>
        source && isSameJson(source.shown, left.shown) && !isSameJson(source.real, left.real),
    );
  if ([...unused].some(isLookalike)) {
    throw new Refusal(
      `The hidden items of ${pathOf(steps)} look alike, so it is not clear which one you changed.`,
    );
  }
  return children;
}

function namesIn(item: unknown): string {
  if (!isRecord(item)) return '';
  if (typeof item.name === 'string') return item.name;
  const name = textAt(item, 'metadata', 'name');
  if (!name) return Object.values(item).map(namesIn).join('');
  return `${textAt(item, 'kind')}/${textAt(item, 'metadata', 'namespace')}/${name}`;
}

/** A blank under `stringData` would overrule the hidden value of the same key under `data`. */
function withBlanksUnderData(
  secret: Record<string, unknown>,
  real: unknown,
): Record<string, unknown> {
  if (secret.kind !== 'Secret') return { ...secret };
  const entries = Object.entries(isRecord(secret.stringData) ? secret.stringData : {});
  const blanks = entries.filter(
    ([key, value]) => isBlank(value) && valueAt(real, 'stringData', key) === undefined,
  );
  if (blanks.length === 0) return { ...secret };
  const data = {
    ...Object.fromEntries(blanks.map(([key]) => [key, ''])),
    ...(isRecord(secret.data) && secret.data),
  };
  const stringData = Object.fromEntries(entries.filter((entry) => !blanks.includes(entry)));
  return { ...secret, data, stringData };
}

/** A part that the user wrote. A Secret in it has nothing hidden to take its values from. */
export function withEmptyValues(edited: unknown, steps: Step[]): unknown {
  const [blank] = blankValuesIn(edited);
  if (blank) throw new Refusal(noValueAt([...steps, ...blank]));
  if (typeof edited === 'string' && edited.includes(HIDDEN_MANIFEST)) {
    throw new Refusal(
      `${pathOf(steps)} stands for a hidden text. Leave it as it is, or replace all of it.`,
    );
  }
  const isValue = VALUE_FIELDS.includes(String(steps.at(-2)));
  if (edited === EMPTY_VALUE && isValue) return '';
  if (Array.isArray(edited)) return edited.map((one, at) => withEmptyValues(one, [...steps, at]));
  if (!isRecord(edited)) return edited;
  return Object.fromEntries(
    Object.entries(edited).map(([key, one]) => [key, withEmptyValues(one, [...steps, key])]),
  );
}

/** Where the Secrets in a value have a key without a value. */
export function blankValuesIn(value: unknown): Step[][] {
  if (typeof value !== 'object' || value === null) return [];
  if (!isSecretObject(value)) {
    return Object.entries(value).flatMap(([key, inner]) =>
      blankValuesIn(inner).map((steps) => [Array.isArray(value) ? Number(key) : key, ...steps]),
    );
  }
  return leafChanges(undefined, value)
    .filter(({ steps, after }) => VALUE_FIELDS.includes(String(steps[0])) && isBlank(after))
    .map(({ steps }) => steps);
}

function noValueAt(steps: Step[]): string {
  return `${pathOf(steps)} has no value. Write one, or ${EMPTY_VALUE} for an empty one.`;
}

function isHiddenText({ shown, real }: Source): boolean {
  return typeof real === 'string' && shown !== real;
}

function overwritesHiddenText({ edited, source }: Child): boolean {
  return !!source && isHiddenText(source) && !isBlank(edited) && edited !== EMPTY_VALUE;
}

function isBlank(value: unknown): boolean {
  return value === '' || value === null || value === HIDDEN_MANIFEST;
}
