import type { AuditEntry, AuditLog, AuditRequest } from '@/lib/api/audit';
import { sharedId } from '@/lib/kube/share';
import type { Readers } from '@/lib/query/readers';
import { sumOf } from '@/lib/scatter/aggregate';
import { readPage } from '@/lib/scatter/paging';
import { newestFirst, type Run, type Span } from '@/lib/scatter/runs';
import type { Reader, ScatterGather } from '@/lib/scatter/scatter-gather';
import type { Audit } from './audit';

/** One audit log from those of all replicas. */
export function auditReader(
  audit: Audit,
  readers: Readers,
  shards: ScatterGather,
): Reader<AuditRequest, AuditLog> {
  const gather = shards.read(
    'audit',
    ({ span, ...request }: AuditRequest & { span: Span }, caller) => {
      const found = audit.read(
        { ...request, offset: span.from, limit: span.to - span.from },
        caller,
        readers.directory.served,
      );
      const items = found.items.map((item) => ({ ...item, id: sharedId(item.id, shards.share) }));
      const keys = items.map(({ at, id }): [number, number] => [Date.parse(at), id]);
      return { run: newestFirst(span, found.total, keys, span.samples ? [] : items) };
    },
  );
  return async (request, caller) => {
    const { items, results } = await readPage<AuditEntry, { run: Run<AuditEntry> }>(
      shards.share,
      (spans) => gather((shard) => ({ ...request, span: spans(shard) }), caller),
      request,
    );
    return { items, total: sumOf(results.parts, ({ run }) => run.total), shards: results.shards };
  };
}
