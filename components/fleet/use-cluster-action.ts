import { useMutation, type UseMutationResult } from '@tanstack/react-query';
import { postJson } from '@/components/data/http';
import type { ClusterActionRequest } from '@/lib/api/requests';

/** The result arrives in the next fleet status, not in the response. */
export function useClusterAction(): UseMutationResult<void, Error, ClusterActionRequest> {
  return useMutation({
    mutationFn: async (request: ClusterActionRequest) => {
      await (await postJson('/api/clusters/actions', request)).text();
    },
  });
}
