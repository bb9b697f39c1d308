import { ApiError, isApiError, type ErrorCode } from '@/lib/api/errors';
import {
  clientFor,
  type LiveClusters,
  type KindInCluster,
  clusterSource,
} from '@/lib/clusters/cluster-source';
import type { Database } from '@/lib/database/database';
import { Documents } from '@/lib/database/documents';
import { LAST_APPLIED, type KubeObject } from '@/lib/kube/object';
import { kindId, resourcePath, type ServedResource } from '@/lib/kube/reference';
import type { Source } from '@/lib/sources/source';
import { toSourceError } from '@/lib/sources/source-error';
import type { ClusterRequest } from '@/lib/sources/transport/client';
import {
  authoredPart,
  checkPrecondition,
  notFound,
  hasSameContent,
  type ConfigStore,
  type Precondition,
} from './config-store';

const CODE_OF_STATUS: Record<number, ErrorCode> = {
  400: 'bad-request',
  403: 'forbidden',
  404: 'not-found',
  409: 'conflict',
  413: 'too-large',
  422: 'bad-request',
};

const MISSING_CRD_ADVICE = "install Karmada, or the CRD in Fleetglass's deploy folder";

/**
 * A save without a resource version replaces the current object, and is retried after a conflict.
 */
const ATTEMPTS = 4;

/** Custom resources in one cluster of the fleet. Their history is what this process has seen. */
export class HubStore implements ConfigStore {
  readonly history: Documents;
  readonly source: Source;
  private readonly kind: KindInCluster;

  constructor(
    private readonly fleet: LiveClusters,
    readonly hub: string,
    served: ServedResource,
    readonly refusal: string,
    database: Database,
  ) {
    this.history = new Documents(database, JSON.stringify([kindId(served), hub]), fleet.clock);
    this.kind = { cluster: hub, served, advice: MISSING_CRD_ADVICE };
    this.source = clusterSource(fleet, this.kind);
  }

  get(name: string): Promise<KubeObject | undefined> {
    return this.send('GET', name).catch((error: ApiError) => {
      if (error.code === 'not-found') return undefined;
      throw error;
    });
  }

  async save(object: KubeObject, precondition: Precondition): Promise<KubeObject> {
    if (this.refusal) throw new ApiError('forbidden', this.refusal);
    const authored = authoredPart(object);
    const { name, labels, annotations } = authored.metadata;
    for (let attempt = 1; ; attempt++) {
      const current = await this.get(name);
      checkPrecondition(name, current, precondition);
      if (current && hasSameContent(current, object)) return current;
      // Without this annotation, kubectl's next apply could not tell which fields the file has
      // dropped.
      const applied = { [LAST_APPLIED]: current?.metadata.annotations?.[LAST_APPLIED] };
      const metadata = {
        ...current?.metadata,
        name,
        labels,
        annotations: { ...annotations, ...applied },
      };
      try {
        return await (current
          ? this.send('PUT', name, { ...authored, metadata })
          : this.send('POST', '', authored));
      } catch (error) {
        if (!isApiError(error) || error.code !== 'conflict' || attempt === ATTEMPTS) throw error;
      }
    }
  }

  async remove(name: string, precondition: Precondition): Promise<void> {
    if (this.refusal) throw new ApiError('forbidden', this.refusal);
    const current = await this.get(name);
    if (!current) throw notFound(name);
    checkPrecondition(name, current, precondition);
    const { resourceVersion } = precondition;
    await this.send('DELETE', name, { preconditions: { resourceVersion } });
  }

  noteSeen(objects: KubeObject[]): void {
    const { history } = this;
    history.atomically(() => {
      const known = new Map(
        history.listAt(history.latestSequence).map((one) => [one.metadata.name, one]),
      );
      for (const object of objects) {
        const { name } = object.metadata;
        if (!hasSameContent(known.get(name), object)) history.append(authoredPart(object));
        known.delete(name);
      }
      for (const gone of known.values()) history.append(gone, true);
    });
  }

  private async send(
    method: ClusterRequest['method'],
    name: string,
    body?: object,
  ): Promise<KubeObject> {
    try {
      const { client, signal } = await clientFor(this.fleet, this.kind);
      const request = {
        method,
        signal,
        path: resourcePath(this.kind.served, '', name),
        ...(body && {
          body: JSON.stringify(body),
          headers: { 'content-type': 'application/json' },
          query: { fieldManager: 'fleetglass' },
        }),
      };
      return (await client.json(request)) as KubeObject;
    } catch (error) {
      const { status = 0, reason, message } = toSourceError(error);
      throw new ApiError(
        CODE_OF_STATUS[status] ?? 'unavailable',
        `The hub "${this.hub}": ${message}.`,
        { reason },
      );
    }
  }
}
