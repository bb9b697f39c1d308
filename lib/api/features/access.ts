import * as z from 'zod';
import { list, required, kind, queryText } from '@/lib/api/parameters';

export const AUTH_MODES = ['token', 'oidc', 'proxy'] as const;

export type AuthMode = (typeof AUTH_MODES)[number];

/** The sign-in page is told only one of these, so that no link can make it say something else. */
export type SignInFailure = 'token' | 'state' | 'denied' | 'answer' | 'name' | 'provider';

export const accessRequest = z.object({ cluster: list, namespace: list });

export const credentialRequest = z.object({ id: required("the credential's id") });

export type AccessRequest = z.output<typeof accessRequest>;

/** The signed-in user. */
export interface Viewer {
  /** Empty for the one operator. */
  name: string;
  isAdmin: boolean;
  auth: AuthMode;
  canSignOut: boolean;
}

/** Where one thing may be done in one cluster. */
export interface Reach {
  state: 'everywhere' | 'namespaces' | 'nowhere' | 'checking' | 'unchecked';
  namespaces: string[];
  message: string;
}

export interface CredentialInfo {
  id: string;
  user: string;
  issuedAt: string;
  expiresAt: string;
}

/** The answer of `/api/access`. */
export interface AccessReport {
  viewer: Viewer;
  groups: string[];
  /** The titles of what each cluster's `reach` is about, in its order. */
  abilities: string[];
  /** `user` and `groups` are as that cluster knows them. They are empty for the one operator. */
  clusters: { name: string; user: string; groups: string[]; reach: Reach[] }[];
  credentials: CredentialInfo[];
}

export const readableRequest = z.object({ kind, q: queryText, cluster: list, namespace: list });

export type ReadableRequest = z.output<typeof readableRequest>;

/** Where the caller may list a kind now. A cluster in which they may list nothing is left out. */
export interface Readable {
  clusters: { name: string; namespaces: 'all' | string[] }[];
}
