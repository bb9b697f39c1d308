import type { GraphGroup, GraphNode } from '@/lib/api/features/graph';
import { quoteValue } from '@/lib/formats/query-syntax';
import { relationsOf } from '@/lib/kinds/relations';
import { isRecord, valueAt, type KubeObject } from '@/lib/kube/object';
import type { Found } from './lookups';
import { groupsOf, type Neighbourhood } from './neighbourhood';

/** Owner references can form a cycle. */
const DEEPEST = 6;

/** The object's owners, and their owners in turn. */
export function ownersOf(around: Neighbourhood, found: Found, depth = 1): GraphGroup[] {
  if (depth > DEEPEST) return [];
  const { namespace } = found;
  const nodes = found.owners.map(({ apiVersion, kind, name, uid }): GraphNode => {
    const info = around.directory.ofType(apiVersion, kind);
    if (!info) {
      const unserved = { kind: '', kindName: kind, namespace, name, presence: 'unread' } as const;
      return { ...unserved, health: null, facts: ['no cluster serves this kind'], groups: [] };
    }
    const owner = around.find(info, namespace, name);
    return owner && owner.uid === uid
      ? around.node(owner, () => ownersOf(around, owner, depth + 1))
      : around.lacking(info, namespace, name);
  });
  return groupsOf(nodes);
}

/** The cached objects that it controls, and their children in turn. */
export function childrenOf(around: Neighbourhood, found: Found, depth = 1): GraphGroup[] {
  if (depth > DEEPEST) return [];
  const { kind, kindName, namespace, name, uid } = found;
  const owner = `${kindName}/${name}`;
  const expand = (child: Found): GraphGroup[] => childrenOf(around, child, depth + 1);
  return around.groups({ by: 'owner', kind, namespace, owner, uid }, expand).map((group) => {
    // After a rollback the ReplicaSet that has the pods is not the newest.
    group.nodes.sort((a, b) => Number(isIdle(a)) - Number(isIdle(b)));
    return { ...group, rows: { namespace, q: `owner:${quoteValue(owner)}` } };
  });
}

function isIdle({ groups, health }: GraphNode): boolean {
  return groups.length === 0 && (health?.status ?? 'Healthy') === 'Healthy';
}

/** The Services that select its pods, each with the Ingresses that lead to it. */
export function frontOf(around: Neighbourhood, found: Found, object: KubeObject): GraphGroup[] {
  const { kind, namespace } = found;
  const ingressesBefore = ({ name: service }: Found): GraphGroup[] =>
    around.groups({ by: 'backend', kind: 'ingresses.networking.k8s.io', namespace, service });
  if (kind === 'services') return ingressesBefore(found);
  const { podLabels } = relationsOf(kind);
  const carried = podLabels && valueAt(object, ...podLabels);
  if (!isRecord(carried)) return [];
  const labels = Object.entries(carried).map(([key, value]) => `${key}=${value}`);
  return around.groups({ by: 'selected', kind: 'services', namespace, labels }, ingressesBefore);
}
