import type { IncomingHttpHeaders } from 'node:http';
import type { Readable } from 'node:stream';

/** One request, whichever protocol carries it. Aborting the signal ends it at any stage. */
export interface RawRequest {
  method: string;
  /** With the server's path prefix and the query. */
  path: string;
  headers: Record<string, string | string[]>;
  body?: string | Buffer;
  signal: AbortSignal;
}

export interface RawResponse {
  status: number;
  headers: IncomingHttpHeaders;
  body: Readable;
  /** Once the body has ended: whether the server ended it, rather than a broken connection. */
  isComplete(): boolean;
}
