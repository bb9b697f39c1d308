import {
  useMutation,
  type UseMutationResult,
  useQuery,
  useQueryClient,
  type UseQueryResult,
} from '@tanstack/react-query';
import { useEffect, useEffectEvent, useRef } from 'react';
import { gcTimeOf } from '@/components/data/cache-time';
import { deleteAt, getJson, hasCode, putJson, urlOf } from '@/components/data/http';
import { ruleUrl } from '@/components/interpreters/links';
import type { RevisionList } from '@/lib/api/features/interpreters';
import { objectOf, type Rule } from '@/lib/api/features/rule';
import type { KubeObject } from '@/lib/kube/object';

/** A save's response stays fresh for this long, because a read may lag behind the write. */
const FRESH_MS = 1000;

const keyOf = (name: string) => ['rule', name];

/** A rule's object, or null if there is none. It is read again when its listed version changes. */
export function useSavedRule(
  name: string,
  listedVersion: string,
): UseQueryResult<KubeObject | null> {
  const queries = useQueryClient();
  const query = useQuery({
    queryKey: keyOf(name),
    async queryFn({ signal }) {
      // A rule that is not in the list was deleted. The list changes if it is created again.
      if (!listedVersion) return null;
      return getJson<KubeObject>(ruleUrl(name), signal).catch((error: unknown) => {
        if (hasCode(error, 'not-found')) return null;
        throw error;
      });
    },
    staleTime: FRESH_MS,
    gcTime: gcTimeOf(FRESH_MS),
  });

  const seen = useRef(listedVersion);
  const catchUp = useEffectEvent(async () => {
    if (listedVersion === query.data?.metadata.resourceVersion) return;
    await queries.cancelQueries({ queryKey: keyOf(name) });
    await query.refetch();
  });
  useEffect(() => {
    if (seen.current !== listedVersion) void catchUp();
    seen.current = listedVersion;
  }, [listedVersion]);
  // The cached rule is not updated once it is closed, so the next visit must fetch it again.
  useEffect(() => () => queries.removeQueries({ queryKey: keyOf(name) }), [queries, name]);
  return query;
}

/** Writes over exactly the version that `saved` has, and keeps its labels and annotations. */
export function useSaveRule(saved: KubeObject | null): UseMutationResult<KubeObject, Error, Rule> {
  const queries = useQueryClient();
  return useMutation({
    async mutationFn(rule) {
      const url = urlOf(ruleUrl(rule.name), { create: saved ? '' : 'true' });
      return (await (await putJson(url, objectOf(rule, saved?.metadata))).json()) as KubeObject;
    },
    onSuccess: (object, { name }) => queries.setQueryData(keyOf(name), object),
    onError: (_, { name }) => queries.invalidateQueries({ queryKey: keyOf(name) }),
  });
}

export function useDeleteRule(): UseMutationResult<void, Error, KubeObject> {
  return useMutation({
    mutationFn: ({ metadata: { name, resourceVersion } }) =>
      deleteAt(urlOf(ruleUrl(name), { resourceVersion })),
  });
}

export function useRevisions(name: string, version: string): UseQueryResult<RevisionList> {
  return useQuery({
    queryKey: ['revisions', name, version],
    queryFn: ({ signal }) => getJson<RevisionList>(`${ruleUrl(name)}/revisions`, signal),
    placeholderData: (previous) => previous,
    gcTime: 0,
  });
}
