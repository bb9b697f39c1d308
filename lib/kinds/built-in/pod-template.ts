import type { V1LabelSelector, V1PodSpec } from '@kubernetes/client-node';
import type { ColumnDefinition, Wire } from '@/lib/kinds/define';
import { formatSelector } from './format';

type PodSpec = Wire<V1PodSpec>;

export interface WithTemplate {
  spec?: { template?: { spec?: PodSpec } };
}

/** The bulk of a pod, which no column shows. */
export const UNREAD_IN_POD = [
  'affinity',
  'args',
  'command',
  'env',
  'envFrom',
  'lifecycle',
  'livenessProbe',
  'ports',
  'readinessProbe',
  'securityContext',
  'startupProbe',
  'tolerations',
  'topologySpreadConstraints',
  'volumeMounts',
  'volumes',
];

export const UNREAD_IN_TEMPLATE = [...UNREAD_IN_POD, 'resources', 'volumeClaimTemplates'];

export function templateSpec(object: WithTemplate): PodSpec | undefined {
  return object.spec?.template?.spec;
}

/** The Containers and Images columns, which leave out init containers. */
export function containerColumns<T>(
  podSpec: (object: T) => PodSpec | undefined,
): ColumnDefinition<T>[] {
  const listOf = (key: 'name' | 'image') => (object: T) =>
    podSpec(object)
      ?.containers?.map((container) => container[key])
      .join(',');
  return [
    { title: 'Containers', wide: true, read: listOf('name') },
    { title: 'Images', wide: true, read: listOf('image') },
  ];
}

export const SELECTOR: ColumnDefinition<{ spec?: { selector?: Wire<V1LabelSelector> } }> = {
  title: 'Selector',
  wide: true,
  read: ({ spec }) => formatSelector(spec?.selector),
};
