import { ApiError, messageOf } from '@/lib/api/errors';
import { isKubeObject, isRecord, valueAt, type KubeObject } from '@/lib/kube/object';
import { readManifests, STRICT } from './manifests';
import { type YamlDocument, YamlSyntaxError } from './reader';

const IDENTITY = [['apiVersion'], ['kind'], ['metadata', 'name'], ['metadata', 'namespace']];

/** The cluster writes these, so an edit neither shows nor changes them. */
const SERVER_FIELDS = [
  'uid',
  'resourceVersion',
  'generation',
  'creationTimestamp',
  'managedFields',
];

/** Sets a Secret's value to the empty string. A value that is left blank keeps the hidden value. */
export const EMPTY_VALUE = '(empty)';

const BASE64 = /^[A-Za-z\d+/]*={0,2}$/;

export function withoutServerFields(object: KubeObject): KubeObject {
  const { apiVersion, kind, metadata, ...rest } = object;
  const kept = Object.entries(metadata).filter(([key]) => !SERVER_FIELDS.includes(key));
  return {
    apiVersion,
    kind,
    metadata: { name: metadata.name, ...Object.fromEntries(kept) },
    ...rest,
  };
}

/** Reads both sides of an edit as kubectl would. Throws an error that names the draft's line. */
export function readEdit(texts: { base: string; draft: string }): {
  base: KubeObject;
  draft: KubeObject;
  lineOf: YamlDocument['lineOf'];
} {
  const base = readOne(texts.base, 'base');
  const draft = readOne(texts.draft, 'draft');
  for (const path of IDENTITY) {
    if (valueAt(base.object, ...path) === valueAt(draft.object, ...path)) continue;
    throw mistakeAt('draft', draft.lineOf(path), `an edit cannot change ${path.join('.')}`);
  }
  if (draft.object.kind === 'Secret' && draft.object.apiVersion === 'v1')
    checkSecret(draft, 'draft');
  return { base: base.object, draft: draft.object, lineOf: draft.lineOf };
}

/** The API server's messages for these mistakes quote the Secret, so they cannot be shown. */
export function checkSecret({ value: secret, lineOf }: YamlDocument, side: string): void {
  for (const field of ['data', 'stringData']) {
    const values = valueAt(secret, field) ?? {};
    if (!isRecord(values)) {
      throw mistakeAt(side, lineOf([field]), `${field} must map keys to values`);
    }
    for (const [key, value] of Object.entries(values)) {
      const problem = value === null || value === EMPTY_VALUE ? '' : valueProblem(field, value);
      if (problem) throw mistakeAt(side, lineOf([field, key]), `${field}.${key} ${problem}`);
    }
  }
}

function valueProblem(field: string, value: unknown): string {
  if (field === 'stringData')
    return typeof value === 'string' ? '' : 'must be text; put it in quotes';
  const joined = typeof value === 'string' ? value.replace(/[\r\n]/g, '') : '?';
  const isBase64 = joined.length % 4 === 0 && BASE64.test(joined);
  return isBase64 ? '' : 'is not base64; write plain text under stringData';
}

/** The documents that a user wrote. `side` is what an error calls the text. */
export function readWritten(text: string, side: string): YamlDocument[] {
  try {
    return readManifests(text, { ...STRICT, exactIntegers: true });
  } catch (error) {
    const place =
      error instanceof YamlSyntaxError ? { line: error.line, problem: error.problem } : {};
    throw new ApiError('bad-request', `In the ${side}, ${messageOf(error)}.`, place);
  }
}

function readOne(text: string, side: string): YamlDocument & { object: KubeObject } {
  const [first, second] = readWritten(text, side);
  if (second) {
    const line = second.lineOf([]);
    const problem = 'begins a second object';
    throw new ApiError('bad-request', `In the ${side}, line ${line} ${problem}.`, {
      line,
      problem,
    });
  }
  if (!first || !isKubeObject(first.value)) {
    throw mistakeAt(side, first?.lineOf(['metadata', 'name']) ?? 1, 'metadata.name must be text');
  }
  return { ...first, object: withoutServerFields(first.value) };
}

export function mistakeAt(side: string, line: number, problem: string): ApiError {
  return new ApiError('bad-request', `In the ${side}, line ${line}: ${problem}.`, {
    line,
    problem,
  });
}
