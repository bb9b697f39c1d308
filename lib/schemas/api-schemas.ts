import { LRUCache } from 'lru-cache';
import { requestAs } from '@/lib/access/as-caller';
import { OPERATOR } from '@/lib/access/caller';
import type { Fields } from '@/lib/api/features/fields';
import { Revision, waitUntil } from '@/lib/async/changes';
import type { Cluster } from '@/lib/clusters/cluster';
import type { KindReader } from '@/lib/query/reader';
import type { Readers } from '@/lib/query/readers';
import { readJson } from '@/lib/sources/transport/client';
import { type Shape, shapeIn } from './shape';

const MOST_SCHEMAS = 64;
/** A CRD can gain fields without a new version. */
const KEPT_MS = 600_000;
const RETRY_MS = 30_000;
/** A keystroke waits no longer than this, and only the one that started the request. */
const WAIT_MS = 300;
const SILENCE_MS = 10_000;
const MOST_CLUSTERS_TRIED = 3;

interface Entry {
  shape?: Shape;
  isLoading: boolean;
  expiresAt: number;
}

export interface FoundSchema {
  state: Fields['schema'];
  shape?: Shape;
}

/** The schemas of kinds, from the clusters' OpenAPI v3 documents, which cover CRDs too. */
export class ApiSchemas {
  private readonly entries = new LRUCache<string, Entry>({ max: MOST_SCHEMAS });
  private readonly changes = new Revision();

  constructor(private readonly readers: Pick<Readers, 'clock' | 'clusters'>) {}

  /** A schema only ever comes from a cluster in which the caller may list the kind. */
  async find({ kind, clusters, scope }: KindReader): Promise<FoundSchema> {
    const candidates = clusters
      .filter((name) => scope.namespacesIn(name))
      .map((name) => this.readers.clusters.get(name))
      .filter(({ connection }) => connection?.client && connection.catalog.resources.has(kind.id))
      .slice(0, MOST_CLUSTERS_TRIED);
    for (const cluster of candidates) {
      const { shape, isLoading } = await this.entryOf(cluster, kind.id);
      if (shape) return { state: 'read', shape };
      if (isLoading) return { state: 'loading' };
    }
    return { state: 'none' };
  }

  private async entryOf(cluster: Cluster, kindId: string): Promise<Entry> {
    const { clock } = this.readers;
    const { connection } = cluster;
    const served = connection?.catalog.resources.get(kindId);
    if (!connection || !served) return { isLoading: false, expiresAt: 0 };
    const { group, version, kind } = served;
    const key = JSON.stringify([cluster.name, kindId, version]);
    const known = this.entries.get(key);
    if (known && known.expiresAt > clock.now()) return known;

    const entry: Entry = { shape: known?.shape, isLoading: true, expiresAt: Infinity };
    this.entries.set(key, entry);
    const path = `/openapi/v3/${group ? `apis/${group}` : 'api'}/${version}`;
    void requestAs(OPERATOR, cluster, { path, silenceMs: SILENCE_MS, signal: connection.signal })
      .then(readJson)
      .then((document) => shapeIn(document, group, kind))
      // The answer says that there is no schema, and completes from objects.
      .catch(() => undefined)
      .then((shape) => {
        entry.shape = shape ?? entry.shape;
        entry.isLoading = false;
        entry.expiresAt = clock.now() + (shape ? KEPT_MS : RETRY_MS);
        this.changes.raise();
      });
    const isUsable = (): boolean => entry.shape !== undefined || !entry.isLoading;
    await waitUntil(isUsable, { changes: this.changes, clock, timeoutMs: WAIT_MS });
    return entry;
  }
}
