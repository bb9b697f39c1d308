import { useMutation, type UseMutationResult } from '@tanstack/react-query';
import { postJson } from '@/components/data/http';
import type { ClusterActionRequest } from '@/lib/api/requests';

/** The outcome arrives with the fleet's status. */
export function useClusterAction(): UseMutationResult<void, Error, ClusterActionRequest> {
  return useMutation({
    mutationFn: async (request: ClusterActionRequest) => {
      await (await postJson('/api/clusters/actions', request)).text();
    },
  });
}
