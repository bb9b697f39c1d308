import { createHash } from 'node:crypto';
import { ApiError } from '@/lib/api/errors';
import type { KindInfo } from '@/lib/api/features/fleet';
import { didYouMean } from '@/lib/api/suggest';
import { kindId } from '@/lib/kube/reference';
import { compareText } from '@/lib/kube/text';
import { type Catalog, type DiscoveredResource, isScalable } from '@/lib/sources/catalog';
import { DEFAULT_KINDS } from './default-kinds';

/** Every kind of the fleet at one moment, and the names that kubectl takes for each. */
export class KindDirectory {
  /** Those that some cluster serves. */
  readonly served: KindInfo[];
  readonly revision: string;
  /** In the order in which an ambiguous name is decided. */
  private readonly known: KindInfo[];

  constructor(catalogs: [cluster: string, catalog: Catalog][]) {
    const kinds = new Map<string, KindInfo>();
    const include = (resource: DiscoveredResource): KindInfo => {
      const { version, watchable, shortNames, details, ...names } = resource;
      const id = kindId(resource);
      const info = kinds.get(id) ?? { id, ...names, shortNames: [], versions: [], clusters: [] };
      kinds.set(id, info);
      if (!info.versions.includes(version)) info.versions.push(version);
      if (isScalable(resource)) info.scalable = true;
      for (const name of shortNames)
        if (!info.shortNames.includes(name)) info.shortNames.push(name);
      return info;
    };
    for (const [cluster, { resources }] of catalogs) {
      for (const resource of resources.values()) include(resource).clusters.push(cluster);
    }
    for (const resource of DEFAULT_KINDS) if (!kinds.has(kindId(resource))) include(resource);

    this.known = [...kinds.values()].sort(
      (a, b) =>
        priorityOf(a.group) - priorityOf(b.group) ||
        compareText(a.group, b.group) ||
        compareText(a.resource, b.resource),
    );
    this.served = this.known.filter(({ clusters }) => clusters.length > 0);
    this.revision = createHash('sha256').update(JSON.stringify(this.served)).digest('base64url');
  }

  /** The kind of an object with this `apiVersion` and `kind`. Without the first, any group's. */
  ofType(apiVersion: string, kind: string): KindInfo | undefined {
    const group = apiVersion.includes('/') ? apiVersion.split('/')[0] : '';
    return this.known.find((one) => one.kind === kind && (!apiVersion || one.group === group));
  }

  /** Takes `pods`, `po`, `Pod`, `deployments.apps` or `deployments.v1.apps`. */
  resolve(text: string): KindInfo {
    const [name = '', ...rest] = text.toLowerCase().split('.');
    const qualifier = rest.join('.');
    const version = rest[0];
    const afterVersion = rest.slice(1).join('.');
    const candidates = this.known.filter(
      ({ group, versions }) =>
        version === undefined ||
        group === qualifier ||
        (group === afterVersion && versions.includes(version)),
    );
    const found =
      candidates.find(({ resource, singular }) => resource === name || singular === name) ??
      candidates.find(({ kind }) => kind.toLowerCase() === name) ??
      candidates.find(({ shortNames }) => shortNames.includes(name));
    if (found) return found;

    if (this.served.length === 0) {
      throw new ApiError('unavailable', `No cluster has answered, so "${text}" is not known yet.`);
    }
    const names = this.known.map(({ id, resource }) => (version === undefined ? resource : id));
    const hint = didYouMean(text.toLowerCase(), names);
    throw new ApiError('unknown-kind', `No cluster that has answered serves "${text}".${hint}`);
  }
}

/** As in an API server's discovery: the core group, other built-in groups, and then the rest. */
function priorityOf(group: string): number {
  if (!group.includes('.')) return group === '' ? 0 : group === 'extensions' ? 3 : 1;
  return group.endsWith('.k8s.io') ? 2 : 4;
}
