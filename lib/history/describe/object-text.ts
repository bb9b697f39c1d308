import { groupByKey } from '@/lib/kube/group-by';
import { parseLosslessJson } from '@/lib/kube/json';
import { isKubeObject, type KubeObject } from '@/lib/kube/object';
import { readBodies, type Body } from '@/lib/storage/bodies/block';

const SPEC = ',"spec":{';
const STATUS = ',"status":{';
const STATUS_FIELDS = '"f:status":';
const ENTRY_START = '{"manager":';
const ENTRY_END = ',"subresource":"status"}';

/**
 * An object's JSON, of which only the part that is needed is parsed. A part is cut out at a key. If
 * that key was not at the top level, the braces do not balance, and the whole object is parsed.
 */
export class ObjectText {
  constructor(private readonly json: string) {}

  whole(): KubeObject {
    return parseLosslessJson(this.json) as KubeObject;
  }

  /** The object with at least its metadata. */
  withMetadata(): KubeObject {
    const end = this.json.indexOf(SPEC);
    const head = end > 0 && parsedIfValid(`${this.json.slice(0, end)}}`);
    return isKubeObject(head) ? head : this.whole();
  }

  /**
   * The one entry of `managedFields` that has fields of the status. Undefined if there are several,
   * or if it is not written as an API server writes it for a built-in kind.
   */
  soleStatusEntry(): unknown {
    const head = this.json.slice(0, Math.max(0, this.json.indexOf(SPEC)));
    const at = head.indexOf(STATUS_FIELDS);
    if (at < 0) return undefined;
    const start = head.lastIndexOf(ENTRY_START, at);
    const end = head.indexOf(ENTRY_END, at) + ENTRY_END.length;
    // The set of a condition's fields has this key too, so only those outside the entry count.
    if (start < 0 || end < at || head.includes(STATUS_FIELDS, end)) return undefined;
    return parsedIfValid(head.slice(start, end));
  }

  status(): unknown {
    const start = this.json.lastIndexOf(STATUS);
    const tail = start > 0 && parsedIfValid(`{${this.json.slice(start + 1)}`);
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
  const byBlock = groupByKey(bodies, ({ block }) => block);
  const texts = new Map<Body, string>();
  return (body) => {
    if (!texts.has(body)) {
      const neighbours = byBlock.get(body.block)!;
      readBodies(neighbours).forEach((text, index) => texts.set(neighbours[index]!, text));
    }
    return new ObjectText(texts.get(body)!);
  };
}
