import type { GraphGroup } from '@/lib/api/graph';
import { relationsOf } from '@/lib/kinds/relations';
import { isRecord, valueAt, type KubeObject } from '@/lib/kube/object';
import type { Found } from './lookups';
import type { Neighbourhood } from './neighbourhood';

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
