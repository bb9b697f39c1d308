import { parseLosslessJson } from '@/lib/kube/json';
import type { KubeObject } from '@/lib/kube/object';
import { type Body, type Block, readBody } from '@/lib/storage/bodies/block';

export function parseBody(body: Body): KubeObject {
  return parseLosslessJson(readBody(body)) as KubeObject;
}

/** Returns a function that derives a small value from each body once. The value goes with the body's block. */
export function perBody<Value>(read: (object: KubeObject) => Value): (body: Body) => Value {
  const known = new WeakMap<Block, Value[]>();
  return (body) => {
    const values = known.get(body.block) ?? [];
    known.set(body.block, values);
    return (values[body.place] ??= read(parseBody(body)));
  };
}
