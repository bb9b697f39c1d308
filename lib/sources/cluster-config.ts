import type { KubectlContext } from '@/lib/kube/kubectl-commands';
import type { Catalog } from './catalog';
import type { CredentialProvider, Grant } from './credentials/credentials';
import type { Failure } from './source-error';

/** How to reach an API server. Plain data without the user's credentials. */
export interface Endpoint {
  /** A URL that may have a path prefix, and no closing slash. */
  server: string;
  /** PEM. Without it the system's authorities apply. */
  certificateAuthority?: string;
  insecure?: boolean;
  tlsServerName?: string;
  proxyUrl?: string;
  disableCompression?: boolean;
  /** As gRPC is, with or without TLS. */
  isHttp2Only?: boolean;
}

export interface ExecConfig {
  apiVersion: string;
  command: string;
  args: string[];
  env: Record<string, string>;
  installHint?: string;
  /** It says that it never asks a user, so its input is closed. */
  neverPrompts?: boolean;
  /** What the plugin is told of its cluster, if it asked. */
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

/** PEM given in place, or a file that is read again from time to time. */
export type Pem = { data: string } | { file: string };

export interface UserConfig {
  token?: string;
  tokenFile?: string;
  basic?: { username: string; password: string };
  clientCertificate?: { certificate: Pem; key: Pem };
  exec?: ExecConfig;
  oidc?: OidcConfig;
  /** Asked for a token when the last has expired or been refused. Its name tells it from others. */
  tokenSource?: { name: string; grant(): Promise<Grant> };
  impersonate?: { user: string; uid?: string; groups: string[]; extra: Record<string, string[]> };
}

/** Someone as a cluster's authorizers know them. */
export interface UserInfo {
  user: string;
  groups: string[];
}

export interface ApiServerConfig {
  endpoint: Endpoint;
  user: UserConfig;
  /** Another cluster's, in place of the user's. */
  credentials?: CredentialProvider;
  /** The context's default namespace. */
  namespace?: string;
}

/** How one cluster of a shared store stands. With neither a failure nor a catalog, it is being read. */
export interface StoreView {
  /** The ingest thread's link to the store. */
  ingestClient: number;
  /** Versions under another one mean nothing. */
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
  /** What its own sign-in puts before the names of users and their groups. */
  prefixes?: { user: string; group: string };
} & (
  | { apiServer: ApiServerConfig; store?: undefined; problem?: undefined }
  | { apiServer?: undefined; store: SharedStore; problem?: undefined }
  | { apiServer?: undefined; store?: undefined; problem: string }
);
