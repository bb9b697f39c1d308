import { parseLosslessJson } from '@/lib/kube/json';
import { isKubeObject, type KubeObject } from '@/lib/kube/object';
import { unpackBlock, type Block, type Body } from '@/lib/storage/bodies/block';

const SPEC = Buffer.from(',"spec":{');
const STATUS = Buffer.from(',"status":{');
const STATUS_FIELDS = Buffer.from('"f:status":');
const ENTRY_START = Buffer.from('{"manager":');
const ENTRY_END = Buffer.from(',"subresource":"status"}');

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

  /**
   * The one entry of `managedFields` that has fields of the status. Undefined if there are several,
   * or if it is not written as an API server writes it for a built-in kind.
   */
  soleStatusEntry(): unknown {
    const head = this.json.subarray(0, Math.max(0, this.json.indexOf(SPEC)));
    const at = head.indexOf(STATUS_FIELDS);
    if (at < 0) return undefined;
    const start = head.lastIndexOf(ENTRY_START, at);
    const end = head.indexOf(ENTRY_END, at) + ENTRY_END.length;
    // The set of a condition's fields has this key too, so only those outside the entry count.
    if (start < 0 || end < at || head.includes(STATUS_FIELDS, end)) return undefined;
    return parsedIfValid(head.toString('utf8', start, end));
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
