import { parseLosslessJson } from '@/lib/kube/json';
import { isKubeObject, type KubeObject } from '@/lib/kube/object';
import { unpackBlock, type Block, type Body } from '@/lib/storage/bodies/block';

const SPEC = Buffer.from(',"spec":{');
const STATUS = Buffer.from(',"status":{');

/**
 * An object's JSON, of which only the part that is needed is parsed. A part is cut out at a key. If
 * that key was not at the top level, the braces do not balance, and the whole object is parsed.
 */
export class ObjectText {
  constructor(private readonly json: Buffer) {}

  whole(): KubeObject {
    return parseLosslessJson(this.json.toString()) as KubeObject;
  }

  /** The object with at least its metadata. */
  withMetadata(): KubeObject {
    const end = this.json.indexOf(SPEC);
    const head = end > 0 && parsedIfValid(`${this.json.toString('utf8', 0, end)}}`);
    return isKubeObject(head) ? head : this.whole();
  }

  status(): unknown {
    const start = this.json.lastIndexOf(STATUS);
    const tail = start > 0 && parsedIfValid(`{${this.json.toString('utf8', start + 1)}`);
    return (tail || this.whole()).status;
  }
}

function parsedIfValid(text: string): Record<string, unknown> | undefined {
  try {
    return parseLosslessJson(text) as Record<string, unknown>;
  } catch {
    return undefined;
  }
}

/** Returns a function that reads any of these bodies. It unpacks each block once. */
export function bodyReader(bodies: Body[]): (body: Body) => ObjectText {
  const places = new Map<Block, number[]>();
  for (const { block, place } of bodies) {
    if (!places.get(block)?.push(place)) places.set(block, [place]);
  }
  const unpacked = new Map<Block, Map<number, Buffer>>();
  return ({ block, place }) => {
    if (!unpacked.has(block)) {
      const all = unpackBlock(block);
      // The copies let the rest of the block go.
      unpacked.set(block, new Map(places.get(block)!.map((at) => [at, Buffer.from(all[at]!)])));
    }
    return new ObjectText(unpacked.get(block)!.get(place)!);
  };
}
