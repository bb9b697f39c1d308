import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { linesOf, postJson } from '@/components/data/http';
import type { Preview } from '@/lib/api/features/interpreters';
import { objectOf, type Rule } from '@/lib/api/features/rule';
import { textAt } from '@/lib/kube/object';

export function isFinished(preview: Preview | undefined): boolean {
  return preview?.state === 'done' || preview?.state === 'stopped';
}

/** Runs a rule over the fleet, with progress, until the caller is unmounted. */
export function usePreview(rule: Rule): UseQueryResult<Preview> {
  return useQuery({
    queryKey: ['preview', rule],
    async queryFn({ signal, client, queryKey }) {
      const response = await postJson('/api/interpret/preview', { rule: objectOf(rule) }, signal);
      let preview: Preview | undefined;
      for await (const lines of linesOf(response)) {
        // Every line replaces the one before.
        const line = lines.at(-1);
        if (!line) continue;
        preview = JSON.parse(line) as Preview;
        const failure = textAt(preview, 'error', 'message');
        if (failure) throw new Error(failure);
        client.setQueryData(queryKey, preview);
      }
      if (!preview || !isFinished(preview))
        throw new Error('The connection closed before the preview finished.');
      return preview;
    },
    retry: false,
    gcTime: 0,
  });
}
