import { messageOf } from '@/lib/api/errors';
import { isRecord, textAt } from '@/lib/kube/object';

const KEY = 'registry.knative.dev/eventTypes';

/** What a CRD's registry annotation says about each event type. */
export type RegistryEntries = ReadonlyMap<string, { schema: string; description: string }>;

/**
 * The annotation only describes event types, so an invalid one hides none. Of two entries for a
 * type, the last wins.
 */
export function readRegistryAnnotation(annotations: Record<string, string>): {
  entries: RegistryEntries;
  problem?: string;
} {
  try {
    const list: unknown = JSON.parse(annotations[KEY] ?? 'null') ?? [];
    if (!Array.isArray(list) || !list.every(isRecord))
      throw new Error('it is not a list of objects');
    const described = list.map((entry) => {
      const schema = textAt(entry, 'schema');
      const description = textAt(entry, 'description');
      return [textAt(entry, 'type'), { schema, description }] as const;
    });
    return { entries: new Map(described) };
  } catch (error) {
    const problem = `the annotation ${KEY} is ignored, as it is not the JSON that it should be: ${messageOf(error)}`;
    return { entries: new Map(), problem };
  }
}
