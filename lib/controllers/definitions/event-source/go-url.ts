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
