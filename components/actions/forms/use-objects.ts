import { useQuery } from '@tanstack/react-query';
import { useId } from 'react';
import { getText, urlOf } from '@/components/data/http';
import type { ActionTarget } from '@/lib/api/features/actions';
import { parseLosslessJson } from '@/lib/kube/json';
import type { KubeObject } from '@/lib/kube/object';

/** A form's choices come from this many targets. The dry run looks at all of them. */
const MOST_READ = 24;

export async function readObject(
  { cluster, kind, namespace, name }: ActionTarget,
  signal: AbortSignal,
): Promise<KubeObject> {
  const answer = await getText(urlOf('/api/object', { cluster, kind, namespace, name }), signal);
  return (parseLosslessJson(answer) as { object: KubeObject }).object;
}

/** The first targets' objects, read once. It is an error only if none can be read. */
export function useObjects(targets: ActionTarget[]): {
  objects: KubeObject[] | undefined;
  error: Error | null;
} {
  const { data, error } = useQuery({
    queryKey: ['form-objects', useId()],
    async queryFn({ signal }) {
      const reads = targets.slice(0, MOST_READ).map((target) => readObject(target, signal));
      const found = (await Promise.allSettled(reads)).flatMap((one) =>
        one.status === 'fulfilled' ? one.value : [],
      );
      return found.length > 0 ? found : Promise.all(reads);
    },
    staleTime: 'static',
    gcTime: 0,
  });
  return { objects: data, error };
}
