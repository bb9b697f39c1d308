import {
  type CacheChange,
  type CachePreview,
  saveRegistryRequest,
  registryRequest,
  cachePreviewRequest,
  type CachePreviewRequest,
  deleteRegistryRequest,
} from '@/lib/api/features/registries';
import { noParameters } from '@/lib/api/parameters';
import { anyChange } from '@/lib/async/changes';
import type { Registries } from '@/lib/config/registries/registries';
import { type Services, operation, partAndMerge } from '@/lib/operations/operation';
import { groupBy, sumOf } from '@/lib/scatter/aggregate';
import type { ShardResults } from '@/lib/scatter/shard-results';

interface RegistryServices extends Services {
  registries: Registries;
}

const KIND = 'registries';

export const registries = operation({
  summary: 'The registries and what they select.',
  input: noParameters,
  isForAdmins: true,
  run: (_, _call, services: RegistryServices) => services.registries.report(),
  topic: {
    gapMs: 500,
    changes: (services) => anyChange(services.readers.changes, services.registries.changes),
  },
});

export const getRegistry = operation({
  summary: 'One ResourceRegistry.',
  input: registryRequest,
  isForAdmins: true,
  run: ({ name }, _, services: RegistryServices) => services.registries.book.entry(name).object,
});

export const saveRegistry = operation({
  summary: 'Saves a ResourceRegistry.',
  input: saveRegistryRequest,
  isForAdmins: true,
  audit: ({ name }) => ({ kind: KIND, action: 'save', name }),
  run: async ({ name, create }, { body }, services: RegistryServices) =>
    services.registries.book.save(name, await body(), create),
});

export const deleteRegistry = operation({
  summary: 'Deletes a registry.',
  input: deleteRegistryRequest,
  isForAdmins: true,
  audit: ({ name }) => ({ kind: KIND, action: 'delete', name }),
  async run({ name, resourceVersion }, _, services: RegistryServices) {
    await services.registries.book.remove(name, resourceVersion);
    return { deleted: name };
  },
});

export const registryRevisions = operation({
  summary: "A registry's revisions, newest first.",
  input: registryRequest,
  isForAdmins: true,
  run: ({ name }, _, services: RegistryServices) => services.registries.book.revisions(name),
});

export const previewRegistry = operation({
  summary: 'What would start and stop being cached with this registry.',
  input: cachePreviewRequest,
  isForAdmins: true,
  ...partAndMerge(
    (draft: CachePreviewRequest, _, services: RegistryServices) =>
      services.registries.preview(draft),
    mergePreviews,
  ),
});

function mergePreviews(results: ShardResults<CachePreview>): CachePreview {
  results.demandAll('What would change cannot be counted');
  const { own, parts } = results;
  const idOf = ({ objects, ...change }: CacheChange): string => JSON.stringify(change);
  const summed = (name: 'starts' | 'stops'): CacheChange[] =>
    groupBy(
      parts.flatMap((part) => part[name]),
      idOf,
    )
      .map((alike) => ({ ...alike[0]!, objects: sumOf(alike, ({ objects }) => objects) }))
      .sort((a, b) => b.objects - a.objects);
  return { ...own, starts: summed('starts'), stops: summed('stops') };
}
