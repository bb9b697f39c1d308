import { dirname, resolve } from 'node:path';
import type * as z from 'zod';
import type { ApiServerConfig, Endpoint, Pem, UserConfig } from '@/lib/sources/cluster-config';
import { isLoopback, userInfoOf } from '@/lib/sources/transport/address';
import type { Definition, Definitions } from './definitions';
import {
  clusterSchema,
  contextSchema,
  userSchema,
  type ClusterEntry,
  type UserEntry,
} from './schema';

/** Reads a file that a kubeconfig refers to. Its error names the file. */
export type ReadText = (path: string) => string;

const PROXY_SCHEMES = ['http:', 'https:', 'socks5:', 'socks5h:'];

/** kubectl refuses these pairs too. A guess could act as another user, or trust another server. */
const CONFLICTS = [
  ['insecure-skip-tls-verify', 'certificate-authority'],
  ['insecure-skip-tls-verify', 'certificate-authority-data'],
  ['certificate-authority', 'certificate-authority-data'],
  ['client-certificate', 'client-certificate-data'],
  ['client-key', 'client-key-data'],
  ['token', 'username'],
  ['exec', 'auth-provider'],
];

/** How a context connects. Throws an error that says what is wrong with it, and no secret. */
export function resolveContext(
  context: Definition,
  definitions: Definitions,
  readText: ReadText,
): ApiServerConfig {
  const names = check(contextSchema, context, 'the context');
  if (!names.cluster) throw new Error('the context names no cluster');
  const cluster = definitions.cluster.get(names.cluster);
  if (!cluster) throw notDefined('cluster', names.cluster);
  const user = definitions.user.get(names.user ?? '') ?? { file: '', body: {} };
  const clusterEntry = check(clusterSchema, cluster, `cluster "${names.cluster}"`);
  const userEntry = check(userSchema, user, `user "${names.user}"`);

  refuseConflicts(clusterEntry, `cluster "${names.cluster}"`);
  refuseConflicts(userEntry, `user "${names.user}"`);

  const url = serverUrl(clusterEntry, userEntry, names.cluster);
  // kubectl needs no user for plain HTTP, as behind `kubectl proxy`.
  if (names.user && !definitions.user.has(names.user) && url.protocol === 'https:') {
    throw notDefined('user', names.user);
  }
  const endpoint = endpointOf(url, clusterEntry, cluster.file, readText);
  const config = userOf(userEntry, user.file, readText);
  if (config.exec && userEntry.exec?.provideClusterInfo) {
    config.exec.clusterInfo = clusterInfoOf(endpoint, cluster.execConfig);
  }
  const basic = userInfoOf(url);
  // kubectl sends a user's credentials only over TLS. On loopback nobody can listen in.
  const hops = [url, ...(endpoint.proxyUrl ? [new URL(endpoint.proxyUrl)] : [])];
  const exposed = url.protocol === 'http:' && !hops.every(({ hostname }) => isLoopback(hostname));
  // Impersonation is no secret, and leaving it out would widen the context's permissions.
  const sent = exposed ? { impersonate: config.impersonate } : config;
  return { endpoint, user: { basic, ...sent }, namespace: names.namespace };
}

function notDefined(section: string, name: string): Error {
  return new Error(`the context names ${section} "${name}", which is not defined`);
}

function refuseConflicts(entry: Record<string, unknown>, what: string): void {
  const pair = CONFLICTS.find((fields) => fields.every((field) => entry[field]));
  if (pair) throw new Error(`${what} has both "${pair.join('" and "')}", and may have only one`);
}

function check<Output>(schema: z.ZodType<Output>, definition: Definition, what: string): Output {
  const { body, file, repeatedAt } = definition;
  if (repeatedAt)
    throw new Error(`${what} is defined twice in ${file}, again at line ${repeatedAt}`);
  const result = schema.safeParse(body);
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  const field = issue?.path.length ? ` "${issue.path.join('.')}"` : ' entry';
  throw new Error(`${what} has a bad${field}: ${issue?.message}`);
}

function serverUrl(cluster: ClusterEntry, user: UserEntry, name: string): URL {
  if (!cluster.server) throw new Error(`cluster "${name}" has no server`);
  // Without a scheme, kubectl uses TLS only where something of TLS is configured.
  const usesTls =
    cluster['certificate-authority'] ||
    cluster['certificate-authority-data'] ||
    cluster['insecure-skip-tls-verify'] ||
    user['client-certificate'] ||
    user['client-certificate-data'];
  const scheme = cluster.server.includes('://') ? '' : usesTls ? 'https://' : 'http://';
  const url = URL.parse(scheme + cluster.server);
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new Error(`the server of cluster "${name}" is not an http or https URL`);
  }
  return url;
}

function endpointOf(url: URL, cluster: ClusterEntry, file: string, readText: ReadText): Endpoint {
  const proxyUrl = cluster['proxy-url'];
  if (proxyUrl && !PROXY_SCHEMES.includes(URL.parse(proxyUrl)?.protocol ?? '')) {
    throw new Error('"proxy-url" is not an http, https or socks5 URL');
  }
  return {
    server: url.origin + url.pathname.replace(/\/+$/, ''),
    certificateAuthority: caOf(cluster, 'certificate-authority', file, readText),
    insecure: cluster['insecure-skip-tls-verify'],
    tlsServerName: cluster['tls-server-name'],
    proxyUrl,
    disableCompression: cluster['disable-compression'],
  };
}

function userOf(user: UserEntry, file: string, readText: ReadText): UserConfig {
  const config: UserConfig = { token: user.token };
  if (user.tokenFile) config.tokenFile = resolve(dirname(file), user.tokenFile);
  if (user.username) config.basic = { username: user.username, password: user.password ?? '' };

  const certificate = pemOf(user, 'client-certificate', file);
  const key = pemOf(user, 'client-key', file);
  if (certificate && !key) throw new Error('the user has a client certificate but no key');
  if (certificate && key) config.clientCertificate = { certificate, key };

  if (user.as) {
    const { 'as-uid': uid, 'as-groups': groups = [], 'as-user-extra': extra = {} } = user;
    config.impersonate = { user: user.as, uid, groups, extra };
  } else if (
    user['as-uid'] ||
    user['as-groups']?.length ||
    Object.keys(user['as-user-extra'] ?? {}).length
  ) {
    throw new Error('the user has "as-uid", "as-groups" or "as-user-extra", which need "as"');
  }
  if (user.exec) {
    const { command, args = [], env = [], apiVersion, installHint } = user.exec;
    config.exec = {
      apiVersion: apiVersion ?? 'client.authentication.k8s.io/v1',
      command: /[/\\]/.test(command) ? resolve(dirname(file), command) : command,
      args,
      env: Object.fromEntries(env.map(({ name, value }) => [name, value ?? ''])),
      installHint,
      neverPrompts: user.exec.interactiveMode === 'Never',
    };
  }
  const provider = user['auth-provider'];
  if (provider) config.oidc = oidcOf(provider.name, provider.config ?? {}, file, readText);
  return config;
}

function oidcOf(
  provider: string,
  config: Record<string, string | undefined>,
  file: string,
  readText: ReadText,
): UserConfig['oidc'] {
  if (provider !== 'oidc') {
    throw new Error(`kubectl no longer has the auth provider "${provider}"; use an exec plugin`);
  }
  return {
    file,
    issuer: config['idp-issuer-url'] ?? '',
    clientId: config['client-id'] ?? '',
    clientSecret: config['client-secret'],
    idToken: config['id-token'],
    refreshToken: config['refresh-token'],
    certificateAuthority: caOf(config, 'idp-certificate-authority', file, readText),
  };
}

/** A field that comes as base64 in `FIELD-data` or as a path in `FIELD`. */
function pemOf(entry: Record<string, unknown>, field: string, file: string): Pem | undefined {
  const encoded = entry[`${field}-data`];
  const path = entry[field];
  if (typeof encoded === 'string') {
    const data = Buffer.from(encoded, 'base64').toString();
    if (!data.includes('-----BEGIN')) throw new Error(`"${field}-data" is not base64 of PEM`);
    return { data };
  }
  return typeof path === 'string' ? { file: resolve(dirname(file), path) } : undefined;
}

function caOf(
  entry: Record<string, unknown>,
  field: string,
  file: string,
  readText: ReadText,
): string | undefined {
  const pem = pemOf(entry, field, file);
  return pem && ('data' in pem ? pem.data : readText(pem.file));
}

function clusterInfoOf(endpoint: Endpoint, config: unknown): Record<string, unknown> {
  const ca = endpoint.certificateAuthority;
  return {
    server: endpoint.server,
    'tls-server-name': endpoint.tlsServerName,
    'insecure-skip-tls-verify': endpoint.insecure,
    'certificate-authority-data': ca && Buffer.from(ca).toString('base64'),
    'proxy-url': endpoint.proxyUrl,
    'disable-compression': endpoint.disableCompression,
    config,
  };
}
