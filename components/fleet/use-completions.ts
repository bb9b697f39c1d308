import { useQuery } from '@tanstack/react-query';
import { gcTimeOf } from '@/components/data/cache-time';
import { getJson, urlOf } from '@/components/data/http';
import { exceedsQueryLimit } from '@/components/data/use-stream';
import { useDebounced } from '@/components/hooks/use-debounced';
import { includesText } from '@/components/ui/format';
import type { Completions } from '@/lib/api/features/fleet';
import { isPath } from '@/lib/formats/keys';
import type { Scope } from './use-scope';

interface Request extends Partial<Scope> {
  kind: string;
  key: string;
  prefix: string;
  q?: string;
}

const TYPING_PAUSE_MS = 60;
const AGAIN_MS = 1500;

/**
 * Returns the most common values of a key that contain the prefix. Results for an earlier key are
 * never returned.
 */
export function useCompletions(request: Request | null): Completions['items'] {
  const { prefix = '', ...rest } = request ?? {};
  const baseUrl =
    request && !exceedsQueryLimit(prefix + (request.q ?? ''))
      ? urlOf('/api/completions', rest)
      : '';
  const wanted = baseUrl && `${baseUrl}&prefix=${encodeURIComponent(prefix.toWellFormed())}`;
  const url = useDebounced(wanted, TYPING_PAUSE_MS);
  const { data } = useQuery({
    queryKey: ['completions', url],
    queryFn: async ({ signal }) => ({ url, ...(await getJson<Completions>(url, signal)) }),
    enabled: url !== '',
    placeholderData: (previous) => previous,
    // The values of a field path may still be on their way.
    refetchInterval: ({ state }) =>
      isPath(request?.key ?? '') && state.data?.items.length === 0 ? AGAIN_MS : false,
    staleTime: 5000,
    gcTime: gcTimeOf(30_000),
  });
  if (!baseUrl || !data?.url.startsWith(`${baseUrl}&prefix=`)) return [];
  return data.items.filter(({ value }) => includesText(value, prefix));
}
