import type { Caller } from '@/lib/access/caller';
import {
  previewRequest,
  cancelRequest,
  revealRequest,
  runRequest,
} from '@/lib/api/features/actions';
import {
  type AuditEntry,
  type AuditLog,
  type AuditRequest,
  auditRequest,
} from '@/lib/api/features/audit';
import { sharedId } from '@/lib/kube/share';
import { type Services, operation } from '@/lib/operations/operation';
import { sumOf } from '@/lib/scatter/aggregate';
import { readPage } from '@/lib/scatter/paging';
import { newestFirst, ranksOf, type Run, type Span } from '@/lib/scatter/runs';
import { readPart, commandPart } from '@/lib/scatter/scatter-gather';
import type { Actions } from './actions';
import type { Audit } from './audit';
import { reveal } from './reveal';

interface ActionServices extends Services {
  actions: Actions;
  audit: Audit;
}

export const previewAction = operation({
  summary: 'A dry run of one action on many objects.',
  input: previewRequest,
  run: (request, { caller, signal }, { actions }: ActionServices) =>
    actions.preview(request, caller, signal),
});

export const runAction = operation({
  summary: 'Runs an action, and answers with a line for each object.',
  input: runRequest,
  format: 'json-lines',
  run: (request, { caller, signal }, { actions }: ActionServices) =>
    actions.run(request, caller, signal),
});

export const cancelAction = operation({
  summary: 'Cancels a run after the write that is under way.',
  input: cancelRequest,
  parts: {
    cancel: commandPart((run: string, caller, { actions }: ActionServices) =>
      actions.cancel(run, caller),
    ),
  },
  async run({ run }, { ask, caller }) {
    const results = await ask.cancel(run, caller);
    const cancelled = results.own || results.parts.includes(true);
    if (!cancelled) results.demandAll('The run may be going on');
    return { cancelled };
  },
});

export const revealSecret = operation({
  summary: 'One value of a Secret. The audit log records it.',
  input: revealRequest,
  run: (request, { caller, signal }, { readers, audit }: ActionServices) =>
    reveal({ clusters: readers.clusters, audit, signal }, request, caller),
});

export const audit = operation({
  summary: 'The audit log, newest first.',
  input: auditRequest,
  parts: { page: readPart(auditPage) },
  async run(request, { ask, caller }, { shards }: ActionServices): Promise<AuditLog> {
    const { items, results } = await readPage<AuditEntry, { run: Run<AuditEntry> }>(
      shards.share,
      (spans) => ask.page((shard) => ({ ...request, span: spans(shard) }), caller),
      request,
    );
    return { items, total: sumOf(results.parts, ({ run }) => run.total), shards: results.shards };
  },
  topic: { changes: (services) => services.audit.changes },
});

/** Each replica has an audit log of its own. */
function auditPage(
  { span, ...request }: AuditRequest & { span: Span },
  caller: Caller,
  services: ActionServices,
): { run: Run<AuditEntry> } {
  const { readers, shards } = services;
  const page = { ...request, offset: span.from, limit: span.to - span.from };
  const found = services.audit.read(page, caller, readers.directory.served);
  const items = found.items.map((item) => ({ ...item, id: sharedId(item.id, shards.share) }));
  const { stride } = ranksOf(span, found.total);
  const keys = items
    .filter((_, rank) => rank % stride === 0)
    .map(({ at, id }): [number, number] => [Date.parse(at), id]);
  return { run: newestFirst(span, found.total, keys, span.samples ? [] : items) };
}
