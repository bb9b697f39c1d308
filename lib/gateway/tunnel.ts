import type { Duplex } from 'node:stream';
import { requestAs } from '@/lib/access/as-caller';
import { messageOf } from '@/lib/api/errors';
import { onAbort } from '@/lib/async/lifetime';
import { shellWord } from '@/lib/kube/kubectl-commands';
import { kindId } from '@/lib/kube/reference';
import { SourceError } from '@/lib/sources/source-error';
import { readBody } from '@/lib/sources/transport/client';
import { rawHandshake } from '@/lib/sources/transport/handshakes';
import { holdCreate } from '@/lib/streaming/permission';
import { HANDSHAKE_MS } from '@/lib/streaming/pod-socket';
import type { KubeRequest } from './request';
import type { Answer } from './wire/answer';
import type { ResourceRoute } from './wire/route';
import { StatusError } from './wire/status';

/** Each streaming subresource of a pod, and what the audit log calls its use. */
const ACTIONS: Record<string, string> = {
  exec: 'exec',
  attach: 'attach',
  portforward: 'port-forward',
};

/** The headers of a WebSocket or SPDY handshake, in either direction. */
const HANDSHAKE_HEADERS = [
  'connection',
  'upgrade',
  'sec-websocket-accept',
  'sec-websocket-key',
  'sec-websocket-protocol',
  'sec-websocket-version',
  'x-stream-protocol-version',
];

const REFUSAL_HEADERS = ['content-type', 'x-accepted-stream-protocol-versions'];

export function isStreaming({ subresource }: ResourceRoute): boolean {
  return Object.hasOwn(ACTIONS, subresource);
}

function detailOf(query: URLSearchParams): string {
  const container = query.get('container');
  const command = query.getAll('command').map(shellWord).join(' ');
  return [container && `In ${container}`, command].filter(Boolean).join(': ');
}

function pick(names: string[], valueOf: (name: string) => unknown): Record<string, string> {
  return Object.fromEntries(
    names.flatMap((name) => (valueOf(name) ? [[name, `${valueOf(name)}`]] : [])),
  );
}

/**
 * Passes kubectl's exec, attach or port-forward to one cluster, as the caller. The bytes after the
 * handshake are not read, so every protocol that the client and the cluster share works.
 */
export async function tunnel(
  request: KubeRequest,
  route: ResourceRoute,
  cluster: string,
): Promise<Answer> {
  const { readers, sessions, audit, caller, method, query, header } = request;
  const { namespace, name, subresource } = route;
  const session = sessions.open(caller, {
    pool: 'terminals',
    until: request.signal,
    isOfGateway: true,
  });
  onAbort(session.signal, () => session.release());
  const place = { cluster, namespace, name };
  const entry = {
    ...place,
    kind: kindId(route),
    action: ACTIONS[subresource]!,
    detail: detailOf(query),
  };
  const settle = audit.begin(caller, { ...entry, via: 'k8s' });
  try {
    await holdCreate(readers.clusters, session, { ...place, subresource });
    let upgraded: Duplex | undefined;
    const response = await requestAs(caller, readers.clusters.get(cluster), {
      method,
      query,
      path: `/${request.route.segments.map(encodeURIComponent).join('/')}`,
      headers: { accept: '*/*', ...pick(HANDSHAKE_HEADERS, header) },
      handshake: rawHandshake((socket) => (upgraded = socket)),
      silenceMs: HANDSHAKE_MS,
      returnsRefusals: true,
      signal: session.signal,
    });
    const { status } = response;
    const headers = pick(
      upgraded ? HANDSHAKE_HEADERS : REFUSAL_HEADERS,
      (one) => response.headers[one],
    );
    if (upgraded) {
      settle('done');
      return { status, headers, body: '', tunnel: upgraded };
    }
    const body = await readBody(response);
    if (status === 401)
      throw new StatusError(503, `"${cluster}" does not accept Fleetglass's credentials`);
    settle('failed', `The cluster answered HTTP ${status}.`);
    return { status, headers, body };
  } catch (error) {
    settle('failed', messageOf(error));
    throw error instanceof SourceError
      ? new StatusError(503, `"${cluster}": ${error.message}`)
      : error;
  }
}
