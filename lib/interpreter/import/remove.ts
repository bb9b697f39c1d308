import { ApiError } from '@/lib/api/errors';
import type { ImportRemoval } from '@/lib/api/features/interpreters';
import { authoredPart } from '@/lib/config/config-store';
import type { RuleStore } from '@/lib/interpreter/rules/store';
import type { KubeObject } from '@/lib/kube/object';
import { importOf } from './annotations';

/**
 * Deletes the rules that an import added, and puts back those that it replaced. A rule that has
 * been edited since stays as it is. After a failure it can be called again for the rest.
 */
export async function removeImport(
  id: string,
  objects: KubeObject[],
  store: RuleStore,
): Promise<ImportRemoval> {
  const imported = objects.filter((object) => importOf(object) === id);
  if (imported.length === 0) throw new ApiError('not-found', `No rule is from the import "${id}".`);
  const removal: ImportRemoval = { deleted: [], restored: [] };
  for (const { metadata } of imported) {
    const { name, resourceVersion } = metadata;
    const history = store.history.historyOf(name);
    const earlier = history[history.findIndex(({ object }) => importOf(object) === id) - 1];
    if (earlier && !earlier.deleted) {
      await store.save(authoredPart(earlier.object), { resourceVersion });
      removal.restored.push(name);
    } else {
      await store.remove(name, { resourceVersion });
      removal.deleted.push(name);
    }
  }
  return removal;
}
