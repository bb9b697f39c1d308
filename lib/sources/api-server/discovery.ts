import { createHash } from 'node:crypto';
import { messageOf } from '@/lib/api/errors';
import { listAt, textAt, valueAt } from '@/lib/kube/object';
import { apiVersionOf, kindId, type ServedResource } from '@/lib/kube/reference';
import { compareApiVersions } from '@/lib/kube/versions';
import type { Catalog, DiscoveredResource, Subresource } from '@/lib/sources/catalog';
import { SourceError } from '@/lib/sources/source-error';
import { readBody, readJson, type ClusterClient } from '@/lib/sources/transport/client';

/** One version of one group: what it serves, or why that is not known. */
interface GroupVersion {
  group: string;
  version: string;
  resources: DiscoveredResource[];
  failure?: string;
}

const AGGREGATED = ['v2', 'v2beta1']
  .map((version) => `application/json;g=apidiscovery.k8s.io;v=${version};as=APIGroupDiscoveryList`)
  .concat('application/json')
  .join(',');

/** Discovery without aggregation takes one request for each group and version. */
const LEGACY_REQUESTS_AT_ONCE = 6;

/** Finds out what one cluster serves. Repeating it is cheap where the server honours ETags. */
export class Discovery {
  private readonly roots = new Map<string, { etag?: string; versions: GroupVersion[] }>();
  private last: { catalog: Catalog; fingerprint: string } | undefined;

  constructor(private readonly client: ClusterClient) {}

  /** Whether a refresh costs just two small requests. */
  get isCheap(): boolean {
    return this.roots.get('/apis')?.etag !== undefined;
  }

  /** Returns the same object for as long as nothing has changed. */
  async refresh(signal: AbortSignal): Promise<Catalog> {
    const versions = [
      ...(await this.readRoot('/api', signal)),
      ...(await this.readRoot('/apis', signal)),
    ];
    if (versions.length === 0) {
      const message = 'it serves no API; is this a Kubernetes API server?';
      throw new SourceError('not-found', message, { reason: 'NotKubernetes' });
    }
    const resources = new Map<string, DiscoveredResource>();
    const failedGroups = new Map<string, string>();
    for (const { group, version, failure, resources: served } of versions) {
      if (failure) failedGroups.set(group, `${apiVersionOf({ group, version })}: ${failure}`);
      const remembered = failure
        ? [...(this.last?.catalog.resources.values() ?? [])].filter(
            (one) => one.group === group && one.version === version,
          )
        : [];
      for (const resource of [...served, ...remembered]) {
        if (!resources.has(kindId(resource))) resources.set(kindId(resource), resource);
      }
    }
    const fingerprint = createHash('sha256')
      .update(JSON.stringify([[...resources.values()], [...failedGroups]]))
      .digest('base64');
    if (this.last?.fingerprint !== fingerprint) {
      this.last = { catalog: { resources, failedGroups }, fingerprint };
    }
    return this.last.catalog;
  }

  private async readRoot(path: string, signal: AbortSignal): Promise<GroupVersion[]> {
    const earlier = this.roots.get(path);
    const headers = { accept: AGGREGATED, ...(earlier?.etag && { 'if-none-match': earlier.etag }) };
    const response = await this.client.request({ path, headers, signal }).catch(unlessNotFound);
    if (!response && earlier) throw new SourceError('not-found', `${path} now answers HTTP 404`);
    if (!response) return [];
    if (response.status === 304) {
      await readBody(response);
      return earlier?.versions ?? [];
    }
    const document = await readJson(response);
    const isAggregated = textAt(document, 'kind') === 'APIGroupDiscoveryList';
    const versions = isAggregated ? fromAggregated(document) : await this.legacy(document, signal);
    this.roots.set(path, { etag: isAggregated ? response.headers.etag : undefined, versions });
    return versions;
  }

  private async legacy(root: unknown, signal: AbortSignal): Promise<GroupVersion[]> {
    const core = listAt(root, 'versions').map((version) => ({ group: '', version: `${version}` }));
    const named = listAt(root, 'groups').flatMap((group) => {
      const preferred = textAt(group, 'preferredVersion', 'version');
      return listAt(group, 'versions')
        .map((version) => textAt(version, 'version'))
        .sort((a, b) => +(b === preferred) - +(a === preferred) || compareApiVersions(a, b))
        .map((version) => ({ group: textAt(group, 'name'), version }));
    });
    const versions = [...core, ...named].map((one): GroupVersion => ({ ...one, resources: [] }));

    const pending = versions.values();
    const work = async (): Promise<void> => {
      for (const entry of pending) {
        const path = `${entry.group ? '/apis' : '/api'}/${apiVersionOf(entry)}`;
        try {
          const document = await this.client.json({ path, signal }).catch(unlessNotFound);
          entry.resources = listAt(document, 'resources').flatMap((one, _, all) =>
            fromLegacy(entry, one, all),
          );
        } catch (error) {
          entry.failure = messageOf(error);
        }
      }
    };
    await Promise.all(Array.from({ length: LEGACY_REQUESTS_AT_ONCE }, work));
    return versions;
  }
}

function unlessNotFound(error: unknown): undefined {
  if (error instanceof SourceError && error.code === 'not-found') return undefined;
  throw error;
}

/** Versions come in the server's order of preference. */
function fromAggregated(document: unknown): GroupVersion[] {
  return listAt(document, 'items').flatMap((item) =>
    listAt(item, 'versions').map((entry): GroupVersion => {
      const place = { group: textAt(item, 'metadata', 'name'), version: textAt(entry, 'version') };
      const resources = listAt(entry, 'resources').flatMap((one) =>
        ifListable(one, {
          ...place,
          resource: textAt(one, 'resource'),
          kind: textAt(one, 'responseKind', 'kind'),
          namespaced: textAt(one, 'scope') === 'Namespaced',
          singular: textAt(one, 'singularResource'),
          subresources: listAt(one, 'subresources').map((sub) =>
            subresourceOf(textAt(sub, 'subresource'), sub, valueAt(sub, 'responseKind')),
          ),
        }),
      );
      const isStale = textAt(entry, 'freshness') === 'Stale';
      return { ...place, resources, failure: isStale ? 'its server does not answer' : undefined };
    }),
  );
}

function fromLegacy(
  { group, version }: GroupVersion,
  entry: unknown,
  all: unknown[],
): DiscoveredResource[] {
  const prefix = `${textAt(entry, 'name')}/`;
  return ifListable(entry, {
    group,
    version,
    resource: textAt(entry, 'name'),
    kind: textAt(entry, 'kind'),
    namespaced: valueAt(entry, 'namespaced') === true,
    singular: textAt(entry, 'singularName'),
    subresources: all
      .filter((sub) => textAt(sub, 'name').startsWith(prefix))
      .map((sub) => subresourceOf(textAt(sub, 'name').slice(prefix.length), sub, sub)),
  });
}

function subresourceOf(name: string, entry: unknown, type: unknown): Subresource {
  const group = textAt(type, 'group');
  const version = textAt(type, 'version');
  const kind = textAt(type, 'kind');
  return { name, verbs: listAt(entry, 'verbs').map(String), group, version, kind };
}

function ifListable(
  entry: unknown,
  { subresources, ...names }: ServedResource & { singular: string; subresources: Subresource[] },
): DiscoveredResource[] {
  const verbs = listAt(entry, 'verbs').map(String);
  if (!verbs.includes('list') || !/^[^/]+$/.test(names.resource)) return [];
  const singular = names.singular || names.kind.toLowerCase();
  const shortNames = listAt(entry, 'shortNames').map(String);
  const details = { verbs, categories: listAt(entry, 'categories').map(String), subresources };
  return [{ ...names, singular, shortNames, details, watchable: verbs.includes('watch') }];
}
