import { didYouMean, nearMiss } from '@/lib/api/suggest';
import { isRecord, valueAt } from '@/lib/kube/object';
import { apiVersionOf, type ServedResource } from '@/lib/kube/reference';
import { pathIn } from '@/lib/yaml/manifests';
import type { YamlDocument } from '@/lib/yaml/reader';

/** What is wrong with a configuration object. */
export interface ConfigProblem {
  reason: 'Invalid' | 'InvalidScript' | 'ScriptTooLarge';
  /** A whole sentence. */
  message: string;
  /** The field at fault, if one line of the object's text can be blamed. */
  path?: string[];
}

/** A problem with the field at `place`, such as `spec.ports[0]`. `rest` continues the sentence. */
export function problemAt(place: string, rest: string): ConfigProblem {
  return { reason: 'Invalid', message: place + rest, path: pathIn(place) };
}

/** The problem's sentence, with the line of the text that the object was read from. */
export function withLine(
  { message, path }: ConfigProblem,
  { lineOf }: Pick<YamlDocument, 'lineOf'>,
): string {
  return path
    ? `At line ${lineOf(path)}, ${message[0]!.toLowerCase()}${message.slice(1)}`
    : message;
}

const SUBDOMAIN = /^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$/;
const LONGEST_NAME = 253;

export function isSubdomain(text: string): boolean {
  return text.length <= LONGEST_NAME && SUBDOMAIN.test(text);
}

export function nameProblem(name: string): ConfigProblem | undefined {
  return isSubdomain(name)
    ? undefined
    : problemAt('metadata.name', ' must be at most 253 lower-case letters, digits, "-" and ".".');
}

const TOP_FIELDS = ['apiVersion', 'kind', 'metadata', 'spec', 'status'];

const METADATA_FIELDS = [
  'name',
  'generateName',
  'namespace',
  'labels',
  'annotations',
  'uid',
  'resourceVersion',
  'generation',
  'creationTimestamp',
  'deletionTimestamp',
  'deletionGracePeriodSeconds',
  'ownerReferences',
  'finalizers',
  'managedFields',
  'selfLink',
];

/** What is wrong with an object's type, outline or metadata, if anything. */
export function headerProblem(
  object: unknown,
  served: ServedResource,
  noun: string,
): ConfigProblem | undefined {
  const apiVersion = apiVersionOf(served);
  const { kind } = served;
  const unknown = fieldsProblem('', object, TOP_FIELDS, `A ${noun}`);
  if (valueAt(object, 'kind') !== kind || valueAt(object, 'apiVersion') !== apiVersion) {
    const isMisspelt = Object.keys(object ?? {}).some((key) =>
      nearMiss(key, ['apiVersion', 'kind']),
    );
    return isMisspelt
      ? unknown
      : {
          reason: 'Invalid',
          message: `A ${noun} must have the apiVersion ${apiVersion} and the kind ${kind}.`,
        };
  }
  const problem =
    unknown ?? fieldsProblem('metadata', valueAt(object, 'metadata') ?? {}, METADATA_FIELDS);
  if (problem) return problem;
  for (const field of ['labels', 'annotations']) {
    const map = valueAt(object, 'metadata', field) ?? {};
    if (!isRecord(map) || Object.values(map).some((value) => typeof value !== 'string')) {
      return problemAt(`metadata.${field}`, ' must be a map of strings.');
    }
  }
  return undefined;
}

/** An API server would silently drop a misspelt field, so an unknown one is refused. */
export function fieldsProblem(
  place: string,
  value: unknown,
  known: string[],
  subject = place,
): ConfigProblem | undefined {
  if (!isRecord(value)) {
    return { reason: 'Invalid', message: `${subject} must be a map.`, path: pathIn(place) };
  }
  const unknown = Object.keys(value).find((field) => !known.includes(field));
  if (unknown === undefined) return undefined;
  const message = `${subject} has no field "${unknown}".${didYouMean(unknown, known)}`;
  return { reason: 'Invalid', message, path: [...pathIn(place), unknown] };
}
