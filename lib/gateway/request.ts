import type { Caller } from '@/lib/access/caller';
import type { Audit } from '@/lib/actions/audit';
import type { Cluster } from '@/lib/clusters/cluster';
import type { Readers } from '@/lib/query/readers';
import type { Sessions } from '@/lib/streaming/sessions';
import type { Cache } from './reads/cache';
import type { Route } from './wire/route';

/** What every request to `/k8s` is answered from. */
export interface GatewayServices {
  readers: Readers;
  cache: Cache;
  audit: Audit;
  sessions: Pick<Sessions, 'open'>;
  /** Whether a write to this cluster needs a typed confirmation. */
  isProtected(cluster: Cluster): boolean;
}

/** A request to `/k8s`, with what is needed to answer it. */
export interface KubeRequest extends GatewayServices {
  caller: Caller;
  method: string;
  route: Route;
  query: URLSearchParams;
  header(name: string): string | undefined;
  body(): Promise<Buffer>;
  /** Its connection can take an answer that has a `tunnel`. */
  canUpgrade?: boolean;
  /** Counts it among the caller's open streams, or throws if there are too many. It then ends with their credential. */
  admitStream(): void;
  /** Aborts when the answer has been sent or the client has left. */
  signal: AbortSignal;
}
