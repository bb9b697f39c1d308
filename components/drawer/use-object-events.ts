import type { TopicState } from '@/components/data/stream-reader';
import { useRows } from '@/components/data/use-stream';
import type { RowWindow } from '@/lib/api/window';
import type { KubeObject } from '@/lib/kube/object';
import { escapeFieldValue } from '@/lib/kube/selectors/field-selector';

const NEWEST_EVENTS = 100;

function selectorOf({ kind = '', metadata: { name, namespace = '', uid } }: KubeObject): string {
  // The kubelet writes a Node's name where its uid belongs.
  const fields = { kind, name, namespace, ...(uid && kind !== 'Node' && { uid }) };
  return Object.entries(fields)
    .map(([field, value]) => `involvedObject.${field}=${escapeFieldValue(value)}`)
    .join(',');
}

export function useObjectEvents(
  cluster: string,
  object: KubeObject | undefined,
): TopicState<RowWindow> {
  return useRows(
    object
      ? {
          kind: 'events',
          cluster: [cluster],
          fieldSelector: selectorOf(object),
          sort: '-last-seen',
          limit: NEWEST_EVENTS,
        }
      : null,
  );
}
