import { BlockList, isIP } from 'node:net';
import type { Endpoint } from '@/lib/sources/cluster-config';
import { bareHost, isLoopback, portOf } from './address';

type Environment = Record<string, string | undefined>;

/** The proxy that kubectl would use: the cluster's own, or else the environment's. */
export function chooseProxy(endpoint: Endpoint, environment: Environment): URL | undefined {
  if (endpoint.proxyUrl) return new URL(endpoint.proxyUrl);
  const read = (name: string): string => environment[name] || environment[name.toLowerCase()] || '';
  const server = new URL(endpoint.server);
  const proxy = read(server.protocol === 'https:' ? 'HTTPS_PROXY' : 'HTTP_PROXY');
  if (!proxy || isLoopback(server.hostname)) return undefined;
  const exceptions = read('NO_PROXY').toLowerCase().split(',');
  if (exceptions.some((entry) => isExcepted(server, entry.trim()))) return undefined;
  const url = URL.parse(proxy.includes('://') ? proxy : `http://${proxy}`);
  if (!url) throw new Error('the proxy in HTTPS_PROXY or HTTP_PROXY is not a URL');
  return url;
}

function isExcepted(server: URL, entry: string): boolean {
  if (entry === '*') return true;
  const host = bareHost(server);
  if (entry.includes('/')) return isInSubnet(host, entry);
  const [, name = entry, port] = isIP(entry) ? [] : (/^\[?(.*?)\]?(?::(\d+))?$/.exec(entry) ?? []);
  if (name === '' || (port && Number(port) !== portOf(server))) return false;
  // A leading dot leaves the domain itself out.
  const suffix = name.replace(/^\*\./, '.');
  return suffix.startsWith('.') ? host.endsWith(suffix) : `.${host}`.endsWith(`.${suffix}`);
}

function isInSubnet(host: string, subnet: string): boolean {
  const [network = '', bits] = subnet.split('/');
  if (isIP(host) === 0 || isIP(host) !== isIP(network)) return false;
  const family = isIP(host) === 6 ? 'ipv6' : 'ipv4';
  const list = new BlockList();
  try {
    list.addSubnet(network, Number(bits), family);
  } catch {
    return false;
  }
  return list.check(host, family);
}
