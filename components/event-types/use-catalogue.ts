import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { useEffect, useRef } from 'react';
import { gcTimeOf } from '@/components/data/cache-time';
import { getJson, urlOf } from '@/components/data/http';
import { useTopic } from '@/components/data/use-stream';
import type { Scope } from '@/components/fleet/use-scope';
import { useDebounced } from '@/components/hooks/use-debounced';
import type { EventCatalogue } from '@/lib/api/features/event-types';

const TYPING_PAUSE_MS = 120;

interface Catalogue {
  /** The last response. It is kept while the next request is in flight or has failed. */
  catalogue: EventCatalogue | undefined;
  /** True if that response was filtered by a search or a scope. */
  narrowed: boolean;
  failure: string | undefined;
  /** Undefined where a retry cannot help. */
  retry: (() => void) | undefined;
}

/** Fetches the catalogue for a search and a scope, and again whenever the event types change. */
export function useCatalogue(search: string, scope: Scope): Catalogue {
  const subscription = useTopic('event-types', {});
  const revision = subscription.value?.revision;
  const q = useDebounced(search.trim(), TYPING_PAUSE_MS);
  const url = urlOf('/api/event-types/catalogue', { q, ...scope });
  const narrowed = q !== '' || scope.cluster.length + scope.namespace.length > 0;

  // With the revision in the key, a busy fleet would cancel each request before it was answered.
  const askedAt = useRef<string>(undefined);
  const { data, error, isFetching, refetch } = useQuery({
    queryKey: ['event-types', url],
    queryFn: async ({ signal }) => {
      askedAt.current = revision;
      return { narrowed, catalogue: await getJson<EventCatalogue>(url, signal) };
    },
    enabled: revision !== undefined,
    placeholderData: keepPreviousData,
    gcTime: gcTimeOf(0),
  });
  useEffect(() => {
    if (revision !== undefined && revision !== askedAt.current && !isFetching) void refetch();
  }, [revision, isFetching, refetch]);

  return {
    catalogue: data?.catalogue,
    narrowed: data?.narrowed ?? narrowed,
    failure: subscription.failure?.message ?? error?.message,
    retry: subscription.failure ? undefined : () => void refetch(),
  };
}
