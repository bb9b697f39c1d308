import { didYouMean, nearMiss } from '@/lib/api/suggest';
import { isRecord, valueAt } from '@/lib/kube/object';
import { apiVersionOf, type ServedResource } from '@/lib/kube/reference';

const SUBDOMAIN = /^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$/;
const LONGEST_NAME = 253;

export function isSubdomain(text: string): boolean {
  return text.length <= LONGEST_NAME && SUBDOMAIN.test(text);
}

export function nameProblem(name: string): string | undefined {
  return isSubdomain(name)
    ? undefined
    : 'metadata.name must be at most 253 lower-case letters, digits, "-" and ".".';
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

/** What is wrong with an object's type, outline or metadata, as a sentence that begins with the place. */
export function headerProblem(
  object: unknown,
  served: ServedResource,
  noun: string,
): string | undefined {
  const apiVersion = apiVersionOf(served);
  const { kind } = served;
  const unknown = fieldsProblem(`A ${noun}`, object, TOP_FIELDS);
  if (valueAt(object, 'kind') !== kind || valueAt(object, 'apiVersion') !== apiVersion) {
    const isMisspelt = Object.keys(object ?? {}).some((key) =>
      nearMiss(key, ['apiVersion', 'kind']),
    );
    return isMisspelt
      ? unknown
      : `A ${noun} must have the apiVersion ${apiVersion} and the kind ${kind}.`;
  }
  const problem =
    unknown ?? fieldsProblem('metadata', valueAt(object, 'metadata') ?? {}, METADATA_FIELDS);
  if (problem) return problem;
  for (const field of ['labels', 'annotations']) {
    const map = valueAt(object, 'metadata', field) ?? {};
    if (!isRecord(map) || Object.values(map).some((value) => typeof value !== 'string')) {
      return `metadata.${field} must be a map of strings.`;
    }
  }
  return undefined;
}

/** A misspelt field would be dropped by an API server, and what it says silently with it. */
export function fieldsProblem(place: string, value: unknown, known: string[]): string | undefined {
  if (!isRecord(value)) return `${place} must be a map.`;
  const unknown = Object.keys(value).find((field) => !known.includes(field));
  return unknown === undefined
    ? undefined
    : `${place} has no field "${unknown}".${didYouMean(unknown, known)}`;
}
