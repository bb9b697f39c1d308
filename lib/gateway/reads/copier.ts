import { requestAs } from '@/lib/access/as-caller';
import { beginAudit } from '@/lib/gateway/audited';
import type { KubeRequest } from '@/lib/gateway/request';
import { withIdentity } from '@/lib/gateway/wire/identity';
import { showsWholeObject, type Copy, type Form } from '@/lib/gateway/wire/presenter';
import { formatVersion } from '@/lib/gateway/wire/resource-version';
import { StatusError } from '@/lib/gateway/wire/status';
import { textAt, type KubeObject } from '@/lib/kube/object';
import { apiVersionOf, resourcePath, type ServedResource } from '@/lib/kube/reference';
import { isSecretKind } from '@/lib/kube/secrets/secret';
import { embedsSecret } from '@/lib/sources/api-server/secret-summary';
import { NO_API_SERVER } from '@/lib/sources/cluster-config';
import { toSourceError } from '@/lib/sources/source-error';
import { parseAnswer, readBody } from '@/lib/sources/transport/client';
import type { Projection } from '@/lib/storage/projection';
import type { CachedObject } from './cache';
import type { ResourceRead } from './resource-read';
import { unpacker } from './unpacker';

/** Makes the copies that are sent. The cached bytes are never changed. */
export class Copier {
  private readonly bytesOf = unpacker();
  /** A request has one audit entry for each cluster whose Secrets it shows. */
  private readonly audited = new Set<string>();
  private readonly showsValues: boolean;
  readonly projectionOf: (cluster: string) => Projection;

  constructor(
    private readonly request: KubeRequest,
    private readonly read: ResourceRead,
    form: Form,
  ) {
    this.projectionOf = read.projectionFinder();
    this.showsValues = showsWholeObject(form);
    if (!this.showsValues || !isSecretKind(read.served) || request.route.resource?.name) return;
    // A list must be refused before its first item is sent.
    for (const cluster of read.clusters()) {
      if (read.scope.namespacesIn(cluster)) this.refuseIfStored(cluster);
    }
  }

  /** The object as it is in the cache, without the values of a Secret. */
  copy({ cluster, body, epoch, sequence, row }: CachedObject, json = this.bytesOf(body)): Copy {
    const { read } = this;
    const copied = asFleetCopy(json, read.served, { cluster, epoch, sequence });
    return { json: copied, cluster, row, projection: this.projectionOf(cluster) };
  }

  /**
   * Undefined for a Secret, and for an object that carries one. The cache lacks their values, and
   * a client that wrote such a copy back would erase them.
   */
  fromCache(cached: CachedObject): Copy | undefined {
    const { served } = this.read;
    if (this.showsValues && isSecretKind(served)) return undefined;
    const json = this.bytesOf(cached.body);
    const isWritable =
      this.request.readers.clusters.find(cached.cluster)?.capabilities.writes ?? true;
    return this.showsValues && isWritable && embedsSecret(served, json)
      ? undefined
      : this.copy(cached, json);
  }

  /**
   * The object, with its values if it is or carries a Secret. Undefined if it has gone or its
   * cluster is not connected, and with `isExact` also if it has changed again.
   */
  async whole(cached: CachedObject, isExact = false): Promise<Copy | undefined> {
    const copy = this.fromCache(cached);
    if (copy) return copy;
    this.refuseIfStored(cached.cluster);
    const { readers, caller, signal } = this.request;
    const { metadata } = JSON.parse(this.bytesOf(cached.body).toString()) as KubeObject;
    const path = resourcePath(this.read.served, metadata.namespace, metadata.name);
    try {
      const cluster = readers.clusters.find(cached.cluster);
      if (!cluster?.connection) return undefined;
      const bytes = await readBody(await requestAs(caller, cluster, { path, signal }));
      const secret = parseAnswer(bytes);
      if (!this.audited.has(cached.cluster))
        beginAudit(this.request, cached.cluster, true)?.('done');
      this.audited.add(cached.cluster);
      const isLater = textAt(secret, 'metadata', 'resourceVersion') !== metadata.resourceVersion;
      // A watch needs the JSON on one line. It is not parsed, so that large integers keep every
      // digit.
      const json = Buffer.from(bytes.toString().replace(/\n\s*/g, ''));
      return isExact && isLater ? undefined : this.copy({ ...cached, row: undefined }, json);
    } catch (error) {
      const { code, message } = toSourceError(error);
      if (code === 'not-found') return undefined;
      throw new StatusError(
        code === 'forbidden' ? 403 : 503,
        `cluster "${cached.cluster}": ${message}`,
      );
    }
  }

  private refuseIfStored(cluster: string): void {
    if (this.request.readers.clusters.find(cluster)?.capabilities.directReads ?? true) return;
    throw new StatusError(
      403,
      `"${cluster}" ${NO_API_SERVER}, so its Secrets' values are not shown`,
    );
  }
}

export function asFleetCopy(
  json: Buffer,
  served: Pick<ServedResource, 'group' | 'version' | 'kind'>,
  { cluster, epoch, sequence }: { cluster: string; epoch: string; sequence: number },
): Buffer {
  return withIdentity(
    json,
    ({ resourceVersion: upstream = '' }) => ({
      cluster,
      resourceVersion: formatVersion({ epoch, sequence, upstream }),
    }),
    { kind: served.kind, apiVersion: apiVersionOf(served) },
  );
}
