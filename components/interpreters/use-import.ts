import { legacyHookDecode } from '@exodus/bytes/encoding-browser.js';
import { useMutation } from '@tanstack/react-query';
import { postJson } from '@/components/data/http';
import type { ImportRequest, ImportFile, ImportReport } from '@/lib/api/features/interpreters';
import { LIMITS } from '@/lib/api/limits';
import { isImportable } from '@/lib/api/values/interpreters';

interface Import {
  /** The dry run's report, replaced by the real one after `write`. */
  report: ImportReport | undefined;
  isBusy: boolean;
  error: Error | null;
  plan: (source: File[] | string) => void;
  write: () => void;
  reset: () => void;
}

/**
 * Files that were picked one by one are always sent. From a folder, only those that may contain a
 * rule are.
 */
async function readFiles(picked: File[]): Promise<ImportFile[]> {
  const files = picked.filter(({ webkitRelativePath: path }) => !path || isImportable(path));
  if (files.length === 0) throw new Error('This folder has no YAML, JSON or health.lua file.');
  if (files.reduce((sum, { size }) => sum + size, 0) > LIMITS.requestBodyBytes) {
    throw new Error(
      'These files are over the limit of 8 MiB. Choose the folder of the rules alone.',
    );
  }
  return Promise.all(
    files.map(async (file) => ({
      path: file.webkitRelativePath || file.name,
      text: legacyHookDecode(new Uint8Array(await file.arrayBuffer())),
    })),
  );
}

async function send(request: ImportRequest): Promise<ImportReport> {
  return (await (await postJson('/api/interpret/import', request)).json()) as ImportReport;
}

export function useImport(): Import {
  const planning = useMutation({
    async mutationFn(source: File[] | string) {
      const files =
        typeof source === 'string'
          ? [{ path: 'pasted.yaml', text: source }]
          : await readFiles(source);
      return { files, report: await send({ files, write: false }) };
    },
  });
  const writing = useMutation({ mutationFn: send });

  return {
    report: writing.data ?? planning.data?.report,
    isBusy: planning.isPending || writing.isPending,
    error: writing.error ?? planning.error,
    plan: planning.mutate,
    write() {
      if (!planning.data || writing.isPending) return;
      const { files, report } = planning.data;
      const versions = report.items.flatMap(({ name, resourceVersion }) =>
        resourceVersion ? [[name, resourceVersion] as const] : [],
      );
      writing.mutate({ files, write: true, replacing: Object.fromEntries(versions) });
    },
    reset() {
      planning.reset();
      writing.reset();
    },
  };
}
