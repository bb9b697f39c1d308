import type { CachedKind } from '@/lib/cache/cached-kind';
import { holdsObject } from '@/lib/kube/share';
import type { Filter } from './filter';

/** What leaves out the rows that another replica counts, if the store may have any. */
export function ownedFilters({ holdsOthers, share }: CachedKind): Filter[] {
  if (!holdsOthers) return [];
  const test = (value: unknown): boolean => holdsObject(share, `${value ?? ''}`, `${value ?? ''}`);
  return [{ type: 'test', field: share.by, test }];
}
