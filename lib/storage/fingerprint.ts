import { crc32 } from 'node:zlib';
import { isRecord, type KubeObject } from '@/lib/kube/object';

const SPEC = Buffer.from('"spec":{');
const STATUS = Buffer.from(',"status":{');

/**
 * A checksum of all that users write in an object. While it is unchanged, only the status has
 * changed, so history need not unpack the object. It may also change when nothing written has.
 */
export function fingerprintOf(object: KubeObject, bytes: Uint8Array): number {
  const { labels, annotations, deletionTimestamp, finalizers, ownerReferences } = object.metadata;
  const written = [labels, annotations, deletionTimestamp, finalizers, ownerReferences?.length];
  // Only the generation shows a change to a large integer, which parsing rounds, or to a hidden
  // value.
  const metadata = JSON.stringify([written, object.metadata.generation]);
  return crc32(specBytes(object, bytes) ?? restOf(object), crc32(metadata));
}

/**
 * A range of the JSON that includes the whole spec. Serializing the spec again would be ten times
 * slower.
 */
function specBytes(object: KubeObject, bytes: Uint8Array): Buffer | undefined {
  const keys = Object.keys(object).filter((key) => key !== 'apiVersion' && key !== 'kind');
  const isUsual = keys.join() === 'metadata,spec,status';
  if (!isUsual || !isRecord(object.spec) || !isRecord(object.status)) return undefined;
  const text = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const start = text.indexOf(SPEC);
  const end = text.lastIndexOf(STATUS);
  return start >= 0 && end > start ? text.subarray(start, end) : undefined;
}

function restOf({ apiVersion, kind, metadata, status, ...rest }: KubeObject): string {
  return JSON.stringify(rest);
}
