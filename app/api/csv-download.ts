import { Readable } from 'node:stream';
import type { CsvExport } from '@/lib/tables/export';

export function csvDownload({ fileName, isComplete, chunks }: CsvExport): Response {
  const body = Readable.toWeb(Readable.from(chunks, { objectMode: false })) as ReadableStream;
  return new Response(body, {
    headers: {
      'content-type': 'text/csv; charset=utf-8',
      'content-disposition': `attachment; filename="${fileName.replace(/[^\w.-]/g, '_')}"`,
      'cache-control': 'no-store',
      'x-fleetglass-complete': String(isComplete),
    },
  });
}
