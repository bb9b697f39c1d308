import { didYouMean } from '@/lib/api/suggest';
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

/** What is wrong with an object's type, labels or annotations, as a sentence. */
export function headerProblem(
  object: unknown,
  served: ServedResource,
  noun: string,
): string | undefined {
  const [apiVersion, { kind }] = [apiVersionOf(served), served];
  if (valueAt(object, 'kind') !== kind || valueAt(object, 'apiVersion') !== apiVersion) {
    return `A ${noun} must have the apiVersion ${apiVersion} and the kind ${kind}.`;
  }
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
