import type { ResourceSelector } from '@/lib/api/features/registries';
import { REGISTRIES } from '@/lib/api/values/registries';
import { labelSelectorOf, labelSelectorText } from '@/lib/formats/label-selectors';
import { isRecord, listAt, textAt, valueAt } from '@/lib/kube/object';
import { apiVersionOf } from '@/lib/kube/reference';
import { readManifests, STRICT } from '@/lib/yaml/manifests';
import { toYaml } from '@/lib/yaml/writer';

export type Manifest = Record<string, unknown>;

/** The fields that the form edits. Any other field of `rest` is preserved. */
export interface Form {
  mode: 'form';
  name: string;
  clusterNames: string[];
  exclude: string[];
  /** The clusters' label selector, as kubectl writes one. */
  labels: string;
  selectors: ResourceSelector[];
  rest: Manifest;
}

export type Draft = Form | { mode: 'yaml'; text: string };

export const NO_SELECTOR: ResourceSelector = { apiVersion: '', kind: '' };

export function newForm(name: string, selectors: ResourceSelector[], clusters: string[]): Form {
  const rest = { apiVersion: apiVersionOf(REGISTRIES), kind: REGISTRIES.kind };
  return { ...formOf(rest), name, selectors, clusterNames: clusters };
}

/** Reads the form's fields from an object of any shape, without throwing. */
function formOf(object: Manifest): Form {
  const target = valueAt(object, 'spec', 'targetCluster');
  return {
    mode: 'form',
    name: textAt(object, 'metadata', 'name'),
    clusterNames: listAt(target, 'clusterNames').map(String),
    exclude: listAt(target, 'exclude').map(String),
    labels: labelSelectorText(valueAt(target, 'labelSelector')),
    selectors: listAt(object.spec, 'resourceSelectors').map((one) => ({
      ...mapOf(one),
      apiVersion: textAt(one, 'apiVersion'),
      kind: textAt(one, 'kind'),
    })),
    rest: object,
  };
}

/** Throws for YAML or a label selector that cannot be read. */
export function manifestOf(draft: Draft): Manifest {
  if (draft.mode === 'yaml') {
    const [first, ...others] = readManifests(draft.text, STRICT);
    if (isRecord(first?.value) && others.length === 0) return first.value;
    throw new Error('The text must be one ResourceRegistry.');
  }
  const { name, clusterNames, exclude, labels, selectors, rest } = draft;
  const target = mapOf(valueAt(rest, 'spec', 'targetCluster'));
  const isUntouched = labels === labelSelectorText(target.labelSelector);
  const targetCluster = {
    ...target,
    clusterNames: clusterNames.length > 0 ? clusterNames : undefined,
    exclude: exclude.length > 0 ? exclude : undefined,
    labelSelector: isUntouched ? target.labelSelector : labelSelectorOf(labels),
  };
  const resourceSelectors = selectors
    .filter(({ apiVersion, kind, namespace }) => apiVersion || kind || namespace)
    .map((one) => ({ ...one, namespace: one.namespace === '' ? undefined : one.namespace }));
  return {
    ...rest,
    metadata: { ...mapOf(rest.metadata), name },
    spec: { ...mapOf(rest.spec), targetCluster, resourceSelectors },
  };
}

/** A draft in the browser's storage, with the resourceVersion that it started from. */
interface StoredDraft {
  draft: Draft;
  base: string | undefined;
}

export function readStoredDraft(stored: unknown): StoredDraft | null {
  const draft = valueAt(stored, 'draft');
  if (!isRecord(draft)) return null;
  const base = textAt(stored, 'base') || undefined;
  if (draft.mode === 'yaml') return { base, draft: { mode: 'yaml', text: textAt(draft, 'text') } };
  const { name, clusterNames, exclude, selectors: resourceSelectors } = draft;
  const form = formOf({
    metadata: { name },
    spec: { targetCluster: { clusterNames, exclude }, resourceSelectors },
  });
  return { base, draft: { ...form, labels: textAt(draft, 'labels'), rest: mapOf(draft.rest) } };
}

export function inMode(mode: Draft['mode'], object: Manifest): Draft {
  return mode === 'form' ? formOf(object) : { mode, text: toYaml(object) };
}

/** Those of `wanted` that the object does not select in all namespaces. */
export function lacking(object: Manifest, wanted: ResourceSelector[]): ResourceSelector[] {
  const whole = formOf(object).selectors.filter(({ namespace }) => !namespace);
  return wanted.filter(
    ({ apiVersion, kind }) =>
      !whole.some((one) => one.apiVersion === apiVersion && one.kind === kind),
  );
}

export function withSelectors(object: Manifest, added: ResourceSelector[]): Manifest {
  const form = formOf(object);
  return manifestOf({ ...form, selectors: [...form.selectors, ...added] });
}

export function atVersion(object: Manifest, resourceVersion: string | undefined): Manifest {
  return { ...object, metadata: { ...mapOf(object.metadata), resourceVersion } };
}

function mapOf(value: unknown): Manifest {
  return isRecord(value) ? value : {};
}
