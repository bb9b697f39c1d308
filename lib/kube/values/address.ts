const IPV4 = /^\d+\.\d+\.\d+\.\d+$/;

/** An IPv6 address in the one spelling that Kubernetes writes. Undefined for any other text. */
function canonicalIpv6(text: string): string | undefined {
  const url = `http://[${text}]`;
  const isWhole = /^[\da-f:.]*:[\da-f.]+$/i.test(text) && URL.canParse(url);
  return isWhole ? new URL(url).hostname.slice(1, -1) : undefined;
}

/**
 * The host in a complete IP address, a `host:port` or a URL. Undefined for any other text, such as
 * part of an address.
 */
export function exactHostOf(text: string): string | undefined {
  const [, scheme, authority = '', path] =
    /^([a-z][a-z\d+.-]*:\/\/)?(?:[^/@]*@)?([^/?#]*)(.*)$/is.exec(text)!;
  const ipv6 = canonicalIpv6(/^\[(.*)\](:\d+)?$/.exec(authority)?.[1] ?? authority);
  if (ipv6) return ipv6;
  const [, host, port] = /^([\w.-]+?)\.?(:\d+)?$/.exec(authority) ?? [];
  const isHost = host && (scheme || IPV4.test(host) || (host.includes('.') && (port || path)));
  return isHost ? host : undefined;
}

/** True also for the start of an IPv6 address. */
export function looksLikeAddress(text: string): boolean {
  return exactHostOf(text) !== undefined || /^[\da-f]{1,4}:[\da-f]{0,4}:[\da-f:*]*$/i.test(text);
}

/**
 * The wildcard host, as in an Ingress or a certificate, that covers this host. `*` matches one
 * label.
 */
export function wildcardOver(host: string): string[] {
  return /^[\w-]+\.[\w-]+\..*[a-z]$/i.test(host) ? [host.replace(/^[^.]+/, '*')] : [];
}
