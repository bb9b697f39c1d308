import { useMutation, type UseMutationResult } from '@tanstack/react-query';
import { useEffect } from 'react';
import { postJson } from '@/components/data/http';
import type { InstanceName } from '@/lib/api/features/controllers';

const SUCCESS_SHOWN_MS = 2000;

/** A restart can be too quick to show in the list, so the button shows its success for a moment. */
export function useRestart(): UseMutationResult<void, Error, InstanceName> {
  const restart = useMutation({
    mutationFn: async ({ controller, cluster, crd }: InstanceName) => {
      await (await postJson('/api/controllers/restart', { controller, cluster, crd })).text();
    },
  });
  const { isSuccess, reset } = restart;
  useEffect(() => {
    if (!isSuccess) return;
    const timer = setTimeout(reset, SUCCESS_SHOWN_MS);
    return () => clearTimeout(timer);
  }, [isSuccess, reset]);
  return restart;
}
