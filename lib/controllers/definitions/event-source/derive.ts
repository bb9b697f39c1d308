import { createHash } from 'node:crypto';
import type { DerivedEventType } from '@/lib/controllers/definition';
import { isRecord, textAt, valueAt, type KubeObject } from '@/lib/kube/object';
import { kindId, type ServedResource } from '@/lib/kube/reference';
import type { RegistryEntries } from './annotation';

/**
 * The event types that a source emits, with Knative's names. A source whose sink is only a URI has
 * none.
 */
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

/** RFC 3986's own split, with a scheme that must look like one. */
const PARTS = /^(?:([a-z][a-z\d+.-]*):)?(\/\/[^/?#]*)?([^?#]*)(\?[^#]*)?(?:#(.*))?$/is;

const BAD_ESCAPE = /%(?![\da-f]{2})/i;
const AUTHORITY = /^\/\/(?:[\w.:~!$&'()*+,;=%@-]*@)?(?:\[[^\]]*\]|[^\s:[\]\\^`{|}%]*)(?::\d*)?$/;

/** What Go leaves as it is when it prints a path or a fragment. */
const UNPRINTABLE = /[^\w.~!$&'()*+,;=:@/?[\]%-]+/g;

/**
 * A URL reference as Go's `url.Parse` and `String` would give it back, or '' where Go refuses it.
 * An event type's name is a hash of that text. The WHATWG parser would add slashes and refuse
 * references such as `/apis/v1/namespaces/a`.
 */
export function asGoPrintsUrl(text: string): string {
  const [, scheme, authority = '', path = '', query = '', fragment = ''] = PARTS.exec(text) ?? [];
  const isOpaque = scheme !== undefined && !authority && !path.startsWith('/');
  const isRefused =
    /[\0-\x1f\x7f]/.test(text.split('#')[0]!) ||
    (authority !== '' && !AUTHORITY.test(authority)) ||
    (scheme === undefined && !authority && /^[^/]*:/.test(path)) ||
    (!isOpaque && BAD_ESCAPE.test(path)) ||
    BAD_ESCAPE.test(fragment);
  if (isRefused) return '';
  const escaped = (part: string): string =>
    part.toWellFormed().replace(UNPRINTABLE, encodeURIComponent);
  return [
    scheme === undefined ? '' : `${scheme.toLowerCase()}:`,
    authority,
    isOpaque ? path : escaped(path),
    query,
    fragment && `#${escaped(fragment)}`,
  ].join('');
}
