import { useMutation, type UseMutationResult } from '@tanstack/react-query';
import { deleteAt, postJson, urlOf } from '@/components/data/http';
import { useTopic } from '@/components/data/use-stream';
import type { SavedView } from '@/lib/api/features/saved-views';

/** The value of `columns` that asks for a kind's defaults, whatever the browser remembers. */
export const DEFAULT_COLUMNS = '_default';

/** A table that was saved without chosen columns had the default ones. */
export function viewHref(path: string): string {
  const [page = '', query] = path.split(/\?(.*)/s);
  if (!page.startsWith('/resources/') || new URLSearchParams(query).get('columns')) return path;
  return `${page}?${query ? `${query}&` : ''}columns=${DEFAULT_COLUMNS}`;
}

export function useSavedViews(): SavedView[] {
  return useTopic('views', {}).value?.items ?? [];
}

export function useSaveView(): UseMutationResult<unknown, Error, SavedView> {
  return useMutation({ mutationFn: async (view) => (await postJson('/api/views', view)).text() });
}

export function useDeleteView(): UseMutationResult<void, Error, string> {
  return useMutation({ mutationFn: (name) => deleteAt(urlOf('/api/views', { name })) });
}
