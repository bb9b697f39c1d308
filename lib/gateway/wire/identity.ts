import { isRecord, LAST_APPLIED } from '@/lib/kube/object';
import { membersOf, withFields, type Member } from './json-members';

/** It is Karmada's annotation, so that its users' scripts find what they expect. */
export const CLUSTER_ANNOTATION = 'resource.karmada.io/cached-from-cluster';

const IDENTITY = ['resourceVersion', 'annotations'];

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
  if (metadata?.key !== 'metadata' || json[metadata.valueStart] !== 0x7b) return Buffer.from(json);
  const members = membersWithIdentity(json, metadata.valueStart);
  const read = (name: string): unknown => {
    const found = members.find(({ key }) => key === name);
    return found && JSON.parse(json.toString('utf8', found.valueStart, found.end));
  };
  const version = read('resourceVersion');
  const given = read('annotations');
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

  const isAnnotated = cluster !== undefined || marked !== undefined || applied !== before;
  const [head, ...rest] = withFields(json, metadata.valueStart, members, {
    resourceVersion: resourceVersion ?? version,
    ...(isAnnotated && { annotations: { ...others, [CLUSTER_ANNOTATION]: cluster } }),
  });
  // An API server writes both before the metadata, or neither.
  if (!type || outer.some(({ key }) => key === 'kind')) return Buffer.concat([head!, ...rest]);
  const typed = Buffer.from(`${JSON.stringify(type).slice(0, -1)},`);
  return Buffer.concat([typed, head!.subarray(outer[0]!.start), ...rest]);
}

/** Nearly all of the metadata is managedFields, which goes unread if no identity can follow it. */
function membersWithIdentity(json: Buffer, from: number): Member[] {
  const members = membersOf(json, from, 'managedFields');
  const last = members.at(-1);
  const mayFollow = (name: string): boolean =>
    !members.some(({ key }) => key === name) && json.includes(`"${name}"`, last?.end);
  const isEnough = last?.key !== 'managedFields' || !IDENTITY.some(mayFollow);
  return isEnough ? members : membersOf(json, from);
}
