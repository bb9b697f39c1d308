import type { IncomingHttpHeaders } from 'node:http';
import type { Duplex, Readable } from 'node:stream';
import type { Clock } from '@/lib/async/clock';
import type { Endpoint } from '@/lib/sources/cluster-config';
import type { Credentials } from '@/lib/sources/credentials/credentials';

/** One request, whichever protocol carries it. Aborting the signal ends it at any stage. */
export interface RawRequest {
  method: string;
  /** With the server's path prefix and the query. */
  path: string;
  headers: Record<string, string | string[]>;
  body?: string | Buffer;
  /** With one, the request gets an HTTP/1.1 connection of its own, which only the signal closes. */
  handshake?: Handshake;
  signal: AbortSignal;
}

/** Sends a request that upgrades its connection. After a 101, the connection is the sender's. */
export type Handshake = (socket: Duplex, request: RawRequest) => Promise<RawResponse>;

export interface RawResponse {
  status: number;
  headers: IncomingHttpHeaders;
  body: Readable;
  /** Once the body has ended: whether the server ended it, rather than a broken connection. */
  isComplete(): boolean;
}

/** Carries requests to one server. */
export interface Transport {
  send(request: RawRequest): Promise<RawResponse>;
}

/** How clients reach their servers and tell the time. A unit test passes one without sockets. */
export interface Network {
  clock: Clock;
  /** Its connections close when the signal aborts. */
  connect(endpoint: Endpoint, credentials: Credentials, signal: AbortSignal): Transport;
}
