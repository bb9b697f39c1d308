import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { postJson } from '@/components/ui/http';
import type { Preview } from '@/lib/api/interpreters';
import { objectOf, type Rule } from '@/lib/api/rule';
import { textAt } from '@/lib/kube/object';

export function isFinished(preview: Preview | undefined): boolean {
  return preview?.state === 'done' || preview?.state === 'stopped';
}

/** The newest whole line of each chunk, since every line replaces the one before. */
async function* newestLines(response: Response): AsyncGenerator<string> {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let rest = '';
  for (let chunk = await reader?.read(); chunk && !chunk.done; chunk = await reader?.read()) {
    const lines = (rest + chunk.value).split('\n');
    rest = lines.pop() ?? '';
    const newest = lines.findLast(Boolean);
    if (newest) yield newest;
  }
}

/** Runs a rule over the fleet, with progress, until the caller is unmounted. */
export function usePreview(rule: Rule): UseQueryResult<Preview> {
  return useQuery({
    queryKey: ['preview', rule],
    async queryFn({ signal, client, queryKey }) {
      const response = await postJson('/api/interpret/preview', { rule: objectOf(rule) }, signal);
      let preview: Preview | undefined;
      for await (const line of newestLines(response)) {
        preview = JSON.parse(line) as Preview;
        const failure = textAt(preview, 'error', 'message');
        if (failure) throw new Error(failure);
        client.setQueryData(queryKey, preview);
      }
      if (!preview || !isFinished(preview)) throw new Error('It was cut off before its end.');
      return preview;
    },
    retry: false,
    gcTime: 0,
  });
}
