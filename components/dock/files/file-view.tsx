import { useQuery } from '@tanstack/react-query';
import { FileQuestion, TriangleAlert } from 'lucide-react';
import { useId, type ReactNode } from 'react';
import { getBlob, urlOf } from '@/components/data/http';
import { formatBytes } from '@/components/ui/format';
import { Notice } from '@/components/ui/notice';
import { Loading, StateMessage } from '@/components/ui/state-message';
import type { DownloadRequest } from '@/lib/api/features/files';

const MOST_BYTES = 1_000_000;

/** Resolves with null for a file that is too large, or is not text. A listed size is not trusted, as in /proc. */
async function readText(request: DownloadRequest, until: AbortSignal): Promise<string | null> {
  const tooLarge = new AbortController();
  try {
    const blob = await getBlob(
      urlOf('/api/files/download', request),
      (bytes) => bytes > MOST_BYTES && tooLarge.abort(),
      AbortSignal.any([until, tooLarge.signal]),
    );
    const text = await blob.text();
    return tooLarge.signal.aborted || text.includes('\0') ? null : text;
  } catch (error) {
    if (tooLarge.signal.aborted) return null;
    throw error;
  }
}

/** A small text file, as it was when it was opened. */
export function FileView({ request }: { request: DownloadRequest }): ReactNode {
  const { data: text, error } = useQuery({
    queryKey: ['file', useId(), request],
    queryFn: ({ signal }) => readText(request, signal),
    staleTime: 'static',
    retry: false,
    gcTime: 0,
  });
  if (error) {
    return (
      <Notice icon={TriangleAlert} tone="warn" role="alert">
        {error.message}
      </Notice>
    );
  }
  if (text === undefined) return <Loading title="Reading the file" />;
  if (text === '') return <StateMessage icon={FileQuestion} title="This file is empty" />;
  if (text === null) {
    return (
      <StateMessage icon={FileQuestion} title="This file is not shown">
        It is binary, or over {formatBytes(MOST_BYTES)}. Download it instead.
      </StateMessage>
    );
  }
  return (
    <pre className="px-4 py-2 font-mono text-xs leading-5 whitespace-pre-wrap wrap-anywhere">
      {text}
    </pre>
  );
}
