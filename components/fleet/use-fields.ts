import { useQuery } from '@tanstack/react-query';
import { gcTimeOf } from '@/components/data/cache-time';
import { getJson, urlOf } from '@/components/data/http';
import { useDebounced } from '@/components/hooks/use-debounced';
import { isSyncing } from '@/lib/api/coverage';
import type { FieldInfo, Fields } from '@/lib/api/features/fields';
import { LIMITS } from '@/lib/api/limits';
import { useScope } from './use-scope';

const TYPING_PAUSE_MS = 60;
const AGAIN_MS = 1000;

interface FoundFields {
  items: FieldInfo[];
  isLoading: boolean;
}

/**
 * The field paths that complete a prefix, in the page's scope. While they load, the earlier ones
 * that still fit are returned, so the list never offers a path that the user has typed past.
 */
export function useFields(kind: string, prefix: string | null): FoundFields {
  const [scope] = useScope();
  const isAsked = prefix !== null && prefix.length <= LIMITS.pathCharacters;
  const wanted = isAsked ? urlOf('/api/fields', { kind, ...scope, prefix }) : '';
  const url = useDebounced(wanted, TYPING_PAUSE_MS);
  const { data, isError } = useQuery({
    queryKey: ['fields', url],
    queryFn: async ({ signal }) => ({ url, ...(await getJson<Fields>(url, signal)) }),
    enabled: url !== '',
    placeholderData: (previous) => previous,
    refetchInterval: ({ state: { data: answer } }) =>
      answer && (answer.schema === 'loading' || isSyncing(answer.coverage)) ? AGAIN_MS : false,
    staleTime: 5000,
    gcTime: gcTimeOf(30_000),
  });
  if (!isAsked || !data) return { items: [], isLoading: isAsked && !isError };
  if (data.url === wanted) return { items: data.items, isLoading: false };
  const typed = prefix.toLowerCase();
  const fits = (path: string) =>
    path.startsWith(typed) || (typed.lastIndexOf('.') === 0 && path.includes(typed));
  return { items: data.items.filter(({ path }) => fits(path.toLowerCase())), isLoading: true };
}
