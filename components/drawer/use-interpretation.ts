import { useQuery } from '@tanstack/react-query';
import { useEffect, useRef } from 'react';
import { getJson, urlOf } from '@/components/data/http';
import { useTopic } from '@/components/data/use-stream';
import type { ObjectInterpretation } from '@/lib/api/features/interpreters';
import type { KubeObject } from '@/lib/kube/object';
import type { Target } from './use-live-object';

interface LiveInterpretation {
  /** The last successful response. It is kept when a later request fails. */
  interpretation: ObjectInterpretation | undefined;
  error: Error | null;
  retry: () => void;
}

/** Interprets an object, and does so again when it or a rule for its kind changes. */
export function useInterpretation(target: Target, { metadata }: KubeObject): LiveInterpretation {
  const list = useTopic('interpreters', {}).value;
  const url = urlOf('/api/interpret/object', { ...target });
  const { data, error, isFetching, refetch } = useQuery({
    queryKey: ['interpretation', url],
    queryFn: ({ signal }) => getJson<ObjectInterpretation>(url, signal),
    gcTime: 0,
  });

  const rules = list?.items
    .filter(({ kinds }) => kinds.includes(target.kind))
    .map(({ name, resourceVersion, suspended }) => [name, resourceVersion, suspended]);
  const wanted = JSON.stringify([metadata.uid, metadata.resourceVersion, list?.home.synced, rules]);
  const asked = useRef(wanted);

  // One request at a time, so that an object which changes quickly still gets an answer.
  useEffect(() => {
    if (wanted === asked.current || isFetching) return;
    asked.current = wanted;
    void refetch();
  }, [wanted, isFetching, refetch]);

  return { interpretation: data, error, retry: () => void refetch() };
}
