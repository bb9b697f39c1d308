import { isDeepStrictEqual } from 'node:util';
import { ApiError } from '@/lib/api/errors';
import type { Documents } from '@/lib/database/documents';
import { LAST_APPLIED, type KubeObject } from '@/lib/kube/object';
import type { Source } from '@/lib/sources/source';

export interface Precondition {
  /** The object must exist at this version. */
  resourceVersion?: string;
  /** The object must not exist. */
  isNew?: boolean;
}

/**
 * Where one kind of cluster-scoped configuration is kept: the embedded database or a hub. A write
 * is durable when it resolves, and comes back through `source`. Refusals are ApiErrors.
 */
export interface ConfigStore {
  /** The hub's context, or null. */
  readonly hub: string | null;
  /** Why nothing can be written, or ''. */
  readonly refusal: string;
  readonly source: Source;
  readonly history: Pick<Documents, 'historyOf'>;
  get(name: string): Promise<KubeObject | undefined>;
  save(object: KubeObject, precondition: Precondition): Promise<KubeObject>;
  remove(name: string, precondition: Precondition): Promise<void>;
  /**
   * Called with all current objects after each change, for a store that records their history
   * itself.
   */
  noteSeen?(objects: KubeObject[]): void;
}

/** The fields that an object's author wrote, without those that a server adds. */
export function authoredPart({ apiVersion, kind, metadata, spec }: KubeObject): KubeObject {
  const { [LAST_APPLIED]: applied, ...annotations } = metadata.annotations ?? {};
  const maps = Object.entries({ labels: metadata.labels ?? {}, annotations });
  const kept = Object.fromEntries(maps.filter(([, map]) => Object.keys(map).length > 0));
  return { apiVersion, kind, metadata: { name: metadata.name, ...kept }, spec };
}

export function hasSameContent(left: KubeObject | undefined, right: KubeObject): boolean {
  return left !== undefined && isDeepStrictEqual(authoredPart(left), authoredPart(right));
}

export function notFound(name: string): ApiError {
  return new ApiError('not-found', `There is nothing named "${name}".`);
}

export function checkPrecondition(
  name: string,
  current: KubeObject | undefined,
  { resourceVersion, isNew }: Precondition,
): void {
  const conflict = (what: string): ApiError =>
    new ApiError('conflict', `"${name}" ${what}. Nothing was written.`);
  if (isNew && current) throw conflict('exists already');
  if (!resourceVersion || resourceVersion === current?.metadata.resourceVersion) return;
  throw conflict(`has been ${current ? 'changed' : 'deleted'} since version ${resourceVersion}`);
}
