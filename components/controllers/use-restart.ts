import { useMutation, type UseMutationResult } from '@tanstack/react-query';
import { postJson } from '@/components/ui/http';
import type { InstanceName } from '@/lib/api/controllers';

/** The outcome arrives with the list of controllers. */
export function useRestart(): UseMutationResult<void, Error, InstanceName> {
  return useMutation({
    mutationFn: async ({ controller, cluster, crd }: InstanceName) => {
      await (await postJson('/api/controllers/restart', { controller, cluster, crd })).text();
    },
  });
}
