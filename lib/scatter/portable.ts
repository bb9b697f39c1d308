import { parseLosslessJson } from '@/lib/kube/json';
import type { KubeObject } from '@/lib/kube/object';
import { readBody, type Body } from '@/lib/storage/bodies/block';

/** An object's JSON in a part. It is unpacked only if it is read, or sent to another replica. */
export type Portable = string | { toJSON(): string };

export function portable(body: Body): Portable {
  return { toJSON: () => readBody(body) };
}

export function objectIn(json: Portable): KubeObject {
  return parseLosslessJson(typeof json === 'string' ? json : json.toJSON()) as KubeObject;
}
