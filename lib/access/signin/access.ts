import { createHash, timingSafeEqual } from 'node:crypto';
import type { Caller } from '@/lib/access/caller';

/** A request's header by its lower-case name. */
export type HeaderOf = (name: string) => string | null | undefined;

/** What signing in needs of a request and its answer. */
export interface Exchange {
  header: HeaderOf;
  /** This server as the browser reached it. */
  site: URL;
  /** The request came through a reverse proxy. Next.js later adds the headers that say so to every request. */
  isBehindProxy?: boolean;
  setCookies(cookies: string[]): void;
}

/** One way of signing in. */
export interface Access {
  /** Undefined without valid credentials. Throws an ApiError for someone who is refused. */
  identify(exchange: Exchange): Promise<Caller | undefined>;
  /** Ends this browser's sign-in, and returns the address to go to. */
  signOut(exchange: Exchange): Promise<string>;
  /** What to tell a caller without credentials. */
  readonly advice: string;
}

export const SIGNED_OUT = '/signin?ended=1';

export function bearerOf(header: HeaderOf): string | undefined {
  return /^Bearer +(.+)$/i.exec(header('authorization') ?? '')?.[1];
}

/** Compares in constant time, so that timing reveals nothing about the secret. */
export function isSameSecret(given: string | undefined, expected: string): boolean {
  const digest = (text: string): Buffer => createHash('sha256').update(text).digest();
  return given !== undefined && timingSafeEqual(digest(given), digest(expected));
}
