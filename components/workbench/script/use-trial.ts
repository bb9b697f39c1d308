import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { postJson } from '@/components/data/http';
import { useDebounced } from '@/components/hooks/use-debounced';
import type { TrialParameters, Trial } from '@/lib/api/features/interpreters';

const TYPING_PAUSE_MS = 250;

export interface TrialState {
  /** The last response, with its request. */
  answer: { trial: Trial; asked: TrialParameters } | undefined;
  error: Error | null;
  /** True if the response or the error belongs to the current script and inputs. */
  isCurrent: boolean;
  retry: () => void;
}

/** Runs a script whenever it and its inputs have not changed for a moment. */
export function useTrial(parameters: TrialParameters): TrialState {
  const wanted = parameters.script.trim() ? JSON.stringify(parameters) : '';
  const settled = useDebounced(wanted, TYPING_PAUSE_MS);
  const { data, error, isPlaceholderData, isPending, refetch } = useQuery({
    queryKey: ['trial', settled],
    async queryFn({ signal }) {
      const asked = JSON.parse(settled) as TrialParameters;
      const response = await postJson('/api/interpret/run', asked, signal);
      return { asked, trial: (await response.json()) as Trial };
    },
    enabled: settled !== '',
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const isCurrent = settled === wanted && !isPlaceholderData && !isPending;
  return { answer: data, error, isCurrent, retry: () => void refetch() };
}
