import { isRecord, LAST_APPLIED } from '@/lib/kube/object';
import { membersOf, withFields } from './json-members';

/** Karmada's, so that its users' scripts find what they expect. */
export const CLUSTER_ANNOTATION = 'resource.karmada.io/cached-from-cluster';

export interface Identity {
  resourceVersion: string | undefined;
  /** The annotation's value, if it has one. */
  cluster: string | undefined;
  /** kubectl's last-applied annotation, which is a manifest with an identity of its own. */
  applied?: string;
}

/**
 * A copy of an object's JSON with another version and cluster annotation, and with `type` if it has
 * none. Everything else keeps its bytes, so integers of 64 bits keep their digits.
 */
export function withIdentity(
  json: Buffer,
  change: (identity: Identity) => Identity,
  type?: { apiVersion: string; kind: string },
): Buffer {
  const outer = membersOf(json, 0, 'metadata');
  const metadata = outer.at(-1);
  if (metadata?.key !== 'metadata' || json[metadata.valueStart] !== 0x7b) return json;
  const members = membersOf(json, metadata.valueStart);
  const read = (name: string): unknown => {
    const found = members.find(({ key }) => key === name);
    return found && JSON.parse(json.toString('utf8', found.valueStart, found.end));
  };
  const [version, given] = [read('resourceVersion'), read('annotations')];
  const { [CLUSTER_ANNOTATION]: marked, ...others } = isRecord(given) ? given : {};
  const textOf = (value: unknown): string | undefined =>
    typeof value === 'string' ? value : undefined;
  const before = textOf(others[LAST_APPLIED]);
  const {
    resourceVersion,
    cluster,
    applied = before,
  } = change({ resourceVersion: textOf(version), cluster: textOf(marked), applied: before });
  if (applied !== undefined) others[LAST_APPLIED] = applied;

  const encode = (value: unknown): Buffer[] | undefined =>
    value === undefined ? undefined : [Buffer.from(JSON.stringify(value))];
  const isAnnotated = cluster !== undefined || marked !== undefined || applied !== before;
  const edited = withFields(json, members, {
    resourceVersion: encode(resourceVersion ?? version),
    ...(isAnnotated && { annotations: encode({ ...others, [CLUSTER_ANNOTATION]: cluster }) }),
  });
  // An API server writes both before the metadata, or neither.
  const isTyped = !type || outer.some(({ key }) => key === 'kind');
  const head = isTyped
    ? [json.subarray(0, metadata.valueStart)]
    : [
        Buffer.from(`${JSON.stringify(type).slice(0, -1)},`),
        json.subarray(outer[0]!.start, metadata.valueStart),
      ];
  const end = json.indexOf('}', members.at(-1)?.end ?? metadata.valueStart) + 1;
  return Buffer.concat([...head, ...edited, json.subarray(end)]);
}
