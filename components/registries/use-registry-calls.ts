import {
  keepPreviousData,
  useMutation,
  useQuery,
  type UseMutationResult,
} from '@tanstack/react-query';
import { deleteAt, postJson, putJson, urlOf } from '@/components/data/http';
import { useDebounced } from '@/components/hooks/use-debounced';
import type {
  CachePreview,
  RegistryInfo,
  RegistryList,
  CachePreviewRequest,
} from '@/lib/api/features/registries';
import { atVersion, type Manifest } from './draft';

const TYPING_MS = 250;

const registryUrl = (name: string) => `/api/registries/${encodeURIComponent(name)}`;

export interface PreviewState {
  preview: CachePreview | undefined;
  error: Error | null;
  /** True if the preview or the error belongs to the current request. */
  isCurrent: boolean;
}

/** Previews a change, and does so again whenever any registry changes. */
export function usePreview(request: CachePreviewRequest | null, list: RegistryList): PreviewState {
  const text = JSON.stringify(request);
  const settled = useDebounced(text, TYPING_MS);
  const versions = list.items.map(({ resourceVersion }) => resourceVersion);
  const { data, error, isPlaceholderData, isPending } = useQuery({
    queryKey: ['cache-preview', settled, list.inForce, versions],
    async queryFn({ signal }) {
      const response = await postJson('/api/cache/preview', JSON.parse(settled), signal);
      return (await response.json()) as CachePreview;
    },
    enabled: settled !== 'null',
    placeholderData: keepPreviousData,
    retry: false,
    gcTime: 0,
  });
  return { preview: data, error, isCurrent: settled === text && !isPlaceholderData && !isPending };
}

interface Save {
  name: string;
  object: Manifest;
  /** The version to write over. Without one, the name must be free. */
  over: string | undefined;
}

export function useSaveRegistry(): UseMutationResult<void, Error, Save> {
  return useMutation({
    async mutationFn({ name, object, over }) {
      const url = urlOf(registryUrl(name), { create: over ? '' : 'true' });
      await (await putJson(url, atVersion(object, over))).text();
    },
  });
}

export function useDeleteRegistry(): UseMutationResult<void, Error, RegistryInfo> {
  return useMutation({
    mutationFn: ({ name, resourceVersion }) =>
      deleteAt(urlOf(registryUrl(name), { resourceVersion })),
  });
}
