import type { KubectlContext } from '@/lib/kube/kubectl-commands';
import type { Catalog } from './catalog';
import type { CredentialProvider, Grant } from './credentials/credentials';
import type { Failure } from './source-error';

/** How to reach an API server. Plain data without the user's credentials. */
export interface Endpoint {
  /** A URL that may have a path prefix, and no closing slash. */
  server: string;
  /** PEM. Without it, the system's CAs are trusted. */
  certificateAuthority?: string;
  insecure?: boolean;
  tlsServerName?: string;
  proxyUrl?: string;
  disableCompression?: boolean;
  /** Use HTTP/2 with or without TLS, as gRPC requires. */
  isHttp2Only?: boolean;
}

export interface ExecConfig {
  apiVersion: string;
  command: string;
  args: string[];
  env: Record<string, string>;
  installHint?: string;
  /** The plugin declares that it never prompts, so its standard input is closed. */
  neverPrompts?: boolean;
  /** The cluster information to pass to the plugin, if it sets `provideClusterInfo`. */
  clusterInfo?: Record<string, unknown>;
}

export interface OidcConfig {
  /** The kubeconfig that holds the tokens, to which refreshed ones are written back. */
  file: string;
  issuer: string;
  clientId: string;
  clientSecret?: string;
  idToken?: string;
  refreshToken?: string;
  certificateAuthority?: string;
}

/** Inline PEM, or a file that is read again from time to time. */
export type Pem = { data: string } | { file: string };

export interface UserConfig {
  token?: string;
  tokenFile?: string;
  basic?: { username: string; password: string };
  clientCertificate?: { certificate: Pem; key: Pem };
  exec?: ExecConfig;
  oidc?: OidcConfig;
  /**
   * Asked for a token when the last one has expired or been refused. `name` identifies the source.
   */
  tokenSource?: { name: string; grant(): Promise<Grant> };
  impersonate?: { user: string; uid?: string; groups: string[]; extra: Record<string, string[]> };
}

/** A user as a cluster's authorizers see them. */
export interface UserInfo {
  user: string;
  groups: string[];
}

export interface ApiServerConfig {
  endpoint: Endpoint;
  user: UserConfig;
  /** Another cluster's credentials, which are used in place of `user`. */
  credentials?: CredentialProvider;
  /** The context's default namespace. */
  namespace?: string;
}

/**
 * The state of one cluster in a shared store. It has neither a failure nor a catalog during the
 * first read.
 */
export interface StoreView {
  /** The id of the ingest thread's client for the store. */
  ingestClient: number;
  /** Resource versions of different generations are not comparable. */
  generation: string;
  failure?: Failure & { since: string };
  catalog?: Catalog;
}

/** An etcd that holds many clusters. One probe and one discovery serve them all. */
export interface SharedStore {
  server: string;
  /** Calls `onView` now, and whenever the view may have changed. */
  follow(cluster: string, onView: (view: StoreView) => void, signal: AbortSignal): void;
  probeNow(): void;
}

/** Why a cluster of a shared store can only be read, and only from the cache. */
export const NO_API_SERVER = 'is read straight from etcd, without an API server';

/** One cluster of the fleet: a way to connect, the store that holds it, or why there is neither. */
export type ClusterConfig = {
  name: string;
  /** The file that defines it, or `demo`, `in-cluster`, `etcd` or `hub NAME`. */
  origin: string;
  labels?: Record<string, string>;
  /** Absent if it comes from no kubeconfig. A context of a folder may have another name here. */
  context?: KubectlContext;
  isMarkedProtected?: boolean;
  /** Where it runs, as a Karmada hub says. */
  topology?: { provider: string; region: string; zones: string[] };
  /** Namespaces to try where the user may not read a kind across the cluster. */
  namespaces?: string[];
  /** The prefixes that the cluster's own authenticator adds to user and group names. */
  prefixes?: { user: string; group: string };
} & (
  | { apiServer: ApiServerConfig; store?: undefined; problem?: undefined }
  | { apiServer?: undefined; store: SharedStore; problem?: undefined }
  | { apiServer?: undefined; store?: undefined; problem: string }
);
