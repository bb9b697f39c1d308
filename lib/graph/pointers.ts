import type { GraphGroup, GraphNode } from '@/lib/api/features/graph';
import { formatSelector, NONE } from '@/lib/kinds/built-in/format';
import type { Pointer } from '@/lib/kinds/relations';
import { ParseError } from '@/lib/kube/parse-error';
import { parseLabelSelector } from '@/lib/kube/selectors/label-selector';
import type { Found, Lookup } from './lookups';
import { groupsOf, type Neighbourhood } from './neighbourhood';

const MOST_POINTERS = 200;

/**
 * The objects that these references name or select. `namespace` is that of the object which has the
 * references.
 */
export function followPointers(
  around: Neighbourhood,
  pointers: Pointer[],
  namespace: string,
  problems: string[],
): GraphGroup[] {
  // Traffic goes on through a Service, so an Ingress leads all the way to pods.
  const expand = (found: Found): GraphGroup[] =>
    followPointers(around, found.targets, found.namespace, problems);
  const named: GraphNode[] = [];
  const selected: GraphGroup[] = [];
  if (pointers.length > MOST_POINTERS) {
    problems.push(`Only the first ${MOST_POINTERS} of ${pointers.length} references are followed.`);
  }
  for (const pointer of pointers.slice(0, MOST_POINTERS)) {
    const info = around.directory.ofType(pointer.apiVersion, pointer.kind);
    const within = pointer.namespace || namespace;
    if (!info) {
      problems.push(`It refers to the kind ${pointer.kind}, which no cluster serves.`);
    } else if (pointer.name) {
      const found = around.find(info, within, pointer.name);
      const node = found ? around.node(found, expand) : around.lacking(info, within, pointer.name);
      const isOptional = node.presence === 'missing' && pointer.isOptional;
      named.push(isOptional ? { ...node, isOptional } : node);
    } else {
      try {
        const [lookup, q] = lookupOf(pointer, { kind: info.id, namespace: within });
        const rows = { namespace: within, q };
        selected.push(...around.select(lookup).map((one) => ({ ...around.group(one), rows })));
      } catch (error) {
        if (!(error instanceof ParseError)) throw error;
        problems.push(`Its selector for ${info.id} is not valid: ${error.message}`);
      }
    }
  }
  return [...groupsOf(named), ...selected];
}

/** The lookup for a reference, with a `q` that finds the same objects. Throws a ParseError. */
function lookupOf(
  { nodeName, labelSelector }: Pointer,
  place: Pick<Lookup, 'kind' | 'namespace'>,
): [Lookup, string] {
  if (nodeName) return [{ ...place, by: 'node', nodeName }, `node:${nodeName}`];
  const text = formatSelector(labelSelector);
  const selector = text === NONE ? '' : text;
  parseLabelSelector(selector);
  return [{ ...place, by: 'labels', selector }, selector && `label:${selector}`];
}
