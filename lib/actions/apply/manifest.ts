import { HIDDEN_AND_NEW } from '@/lib/actions/diff';
import { blankValuesIn, withEmptyValues } from '@/lib/actions/planners/hidden-values';
import { withStringDataEncoded } from '@/lib/actions/string-data';
import { ApiError } from '@/lib/api/errors';
import { leafChanges, pathOf, type Step } from '@/lib/kube/diff/leaf-changes';
import { isKubeObject, isRecord, LAST_APPLIED, valueAt, type KubeObject } from '@/lib/kube/object';
import { isPathSegment } from '@/lib/kube/reference';
import { HIDDEN, holdsSecret, isSecretObject } from '@/lib/kube/secrets/secret';
import { HIDDEN_MANIFEST } from '@/lib/kube/secrets/secret-manifest';
import {
  checkSecret,
  EMPTY_VALUE,
  mistakeAt,
  readWritten,
  withoutServerFields,
} from '@/lib/yaml/draft';
import type { YamlDocument } from '@/lib/yaml/reader';

/** One object of a manifest. */
export interface Item {
  object: KubeObject & { apiVersion: string; kind: string };
  group: string;
  version: string;
  lineOf: YamlDocument['lineOf'];
}

const API_VERSION = /^(?:([a-z\d][a-z\d.-]*)\/)?([a-z][a-z\d-]*)$/;

/** Beside those that an edit leaves out, these are in the output of `kubectl get` and cannot be applied. */
const SERVER_METADATA = ['selfLink', 'deletionTimestamp', 'deletionGracePeriodSeconds'];

export function manifestMistake(line: number, problem: string): ApiError {
  return mistakeAt('manifest', line, problem);
}

/** The objects of a text, without what a cluster writes itself. Throws an error that names the line. */
export function readItems(text: string): Item[] {
  const items = readWritten(text, 'manifest').map(itemOf);
  if (items.length === 0) throw new ApiError('bad-request', 'The manifest holds no object.');
  return items;
}

function itemOf(document: YamlDocument): Item {
  const { value, lineOf } = document;
  const mistake = (path: string[], problem: string): ApiError =>
    manifestMistake(lineOf(path), problem);
  if (!isRecord(value)) throw mistake([], 'this is not a Kubernetes object');
  const { apiVersion, kind } = value;
  const [, group = '', version] =
    (typeof apiVersion === 'string' && API_VERSION.exec(apiVersion)) || [];
  if (!version) throw mistake(['apiVersion'], 'apiVersion must be given, such as v1 or apps/v1');
  if (typeof kind !== 'string' || !kind) throw mistake(['kind'], 'kind must be given');
  if (!isKubeObject(value) || !value.metadata.name) {
    const isGenerated = valueAt(value, 'metadata', 'generateName') !== undefined;
    const advice = isGenerated ? ', since an apply cannot use generateName' : '';
    throw mistake(['metadata', 'name'], `metadata.name must be given as text${advice}`);
  }
  for (const field of ['name', 'namespace'] as const) {
    const given: unknown = value.metadata[field] ?? '';
    if (typeof given !== 'string')
      throw mistake(['metadata', field], `metadata.${field} must be text; put it in quotes`);
    if (!isPathSegment(given)) {
      throw mistake(
        ['metadata', field],
        `metadata.${field} cannot be "." or "..", or contain "/" or "%"`,
      );
    }
  }
  const object = withSecretValues(withoutClusterState(value), document);
  return { object: { ...object, apiVersion: String(apiVersion), kind }, group, version, lineOf };
}

function withoutClusterState(given: KubeObject): KubeObject {
  const { status, metadata, ...rest } = withoutServerFields(given);
  const kept = new Map<string, unknown>(Object.entries(metadata));
  for (const field of SERVER_METADATA) kept.delete(field);
  if (isRecord(metadata.annotations)) {
    const { [LAST_APPLIED]: lastApplied, ...others } = metadata.annotations;
    if (Object.keys(others).length > 0) kept.set('annotations', others);
    else kept.delete('annotations');
  }
  return { ...rest, metadata: { name: metadata.name, ...Object.fromEntries(kept) } };
}

/** Fleetglass shows a Secret's values as blank or hidden, so a copy of one must not pass for values. */
function withSecretValues(object: KubeObject, document: YamlDocument): KubeObject {
  if (!holdsSecret(object)) return object;
  const isPlaceholder = (value: unknown): boolean =>
    value === HIDDEN ||
    value === HIDDEN_AND_NEW ||
    (typeof value === 'string' && value.includes(HIDDEN_MANIFEST));
  const hidden = leafChanges(undefined, object).find(({ after }) => isPlaceholder(after));
  const blank: Step[] | undefined = blankValuesIn(object)[0] ?? hidden?.steps;
  if (blank) {
    const line = document.lineOf(
      blank.map((step) => (typeof step === 'object' ? step.name : step)),
    );
    const problem = `${pathOf(blank)} has no value. Write one, remove the key, or write ${EMPTY_VALUE} for an empty one`;
    throw manifestMistake(line, problem);
  }
  if (object.kind === 'Secret') checkSecret(document, 'manifest');
  const filled = withEmptyValues(object, []) as KubeObject;
  // A cluster tracks owners under `data` only, so `stringData` would overwrite without a conflict.
  return isSecretObject(filled) ? withStringDataEncoded(filled) : filled;
}
