import { createHash } from 'node:crypto';
import type { DerivedEventType } from '@/lib/controllers/definition';
import { isRecord, textAt, valueAt, type KubeObject } from '@/lib/kube/object';
import { kindId, type ServedResource } from '@/lib/kube/reference';
import type { RegistryEntries } from './annotation';
import { asGoPrintsUrl } from './go-url';

/** What a source emits, named as Knative names it. One whose sink is only a URI has none. */
export function deriveEventTypes(
  source: KubeObject,
  served: ServedResource,
  entries: RegistryEntries,
): DerivedEventType[] {
  const { name, namespace = '', uid = '' } = source.metadata;
  const reference = valueAt(source, 'spec', 'sink', 'ref');
  const attributes = valueAt(source, 'status', 'ceAttributes');
  if (!isRecord(reference) || !Array.isArray(attributes)) return [];
  const emitter = { id: kindId(served), kind: served.kind, name };
  const sink = {
    apiVersion: textAt(reference, 'apiVersion'),
    kind: textAt(reference, 'kind'),
    namespace: textAt(reference, 'namespace') || namespace,
    name: textAt(reference, 'name'),
  };

  const types = attributes.map((attribute): DerivedEventType => {
    const type = textAt(attribute, 'type');
    const { description = '', schema: given = '' } = entries.get(type) ?? {};
    const origin = asGoPrintsUrl(textAt(attribute, 'source'));
    const schema = asGoPrintsUrl(given);
    const hash = createHash('md5')
      .update(type + origin + schema + uid)
      .digest('hex');
    return { namespace, name: hash, type, source: origin, schema, description, emitter, sink };
  });
  return [...new Map(types.filter(({ type }) => type).map((one) => [one.name, one])).values()];
}
