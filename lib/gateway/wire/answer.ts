import type { Duplex } from 'node:stream';
import type { StatusError } from './status';

/**
 * The gateway's response. A body that is an iterable is read only as fast as the client takes it.
 */
export interface Answer {
  status: number;
  headers: Record<string, string | string[]>;
  body: Uint8Array | string | AsyncIterable<Uint8Array | string>;
  /** With a 101: the cluster's connection, which is to be joined to the client's. */
  tunnel?: Duplex;
}

export function jsonAnswer(body: Answer['body'], warnings: string[] = [], status = 200): Answer {
  const headers = { 'content-type': 'application/json', warning: warnings.map(warningHeader) };
  return { status, headers, body };
}

export function refusalAnswer(error: StatusError): Answer {
  const answer = jsonAnswer(JSON.stringify(error.status), error.warnings, error.code);
  const seconds = error.details?.retryAfterSeconds;
  if (seconds) answer.headers['retry-after'] = `${seconds}`;
  return answer;
}

/** A cluster's name may have any character. Node sends a header's text as Latin-1, and Go reads UTF-8. */
export function warningHeader(text: string): string {
  const quoted = text.replace(/\p{Cc}/gu, ' ').replace(/["\\]/g, '\\$&');
  return `299 - "${Buffer.from(quoted).toString('latin1')}"`;
}
