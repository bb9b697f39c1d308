import { useMutation, type UseMutationResult } from '@tanstack/react-query';
import { postJson } from '@/components/data/http';
import { ruleUrl } from './links';

/** The result arrives in the next list of rules, not in the response. */
export function useResume(name: string): UseMutationResult<void, Error, void> {
  return useMutation({
    mutationFn: async () => {
      await (await postJson(`${ruleUrl(name)}/resume`, {})).text();
    },
  });
}
