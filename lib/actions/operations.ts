import type { Caller } from '@/lib/access/caller';
import {
  previewRequest,
  cancelRequest,
  copyRequest,
  revealRequest,
  runRequest,
  suspendFieldRequest,
  type CopiedManifest,
  type SuspendField,
} from '@/lib/api/features/actions';
import {
  type AuditEntry,
  type AuditLog,
  type AuditRequest,
  auditRequest,
} from '@/lib/api/features/audit';
import { parseLosslessJson } from '@/lib/kube/json';
import type { KubeObject } from '@/lib/kube/object';
import { sharedId } from '@/lib/kube/share';
import { type Services, operation } from '@/lib/operations/operation';
import { sumOf } from '@/lib/scatter/aggregate';
import { readPage } from '@/lib/scatter/paging';
import { newestFirst, ranksOf, type Run, type Span } from '@/lib/scatter/runs';
import { readPart, commandPart } from '@/lib/scatter/scatter-gather';
import { OBJECT_PARTS, readObject } from '@/lib/tables/read-object';
import { toYaml } from '@/lib/yaml/writer';
import type { Actions } from './actions';
import { copyOf } from './apply/copy';
import type { Audit } from './audit';
import { suspendFieldOfKind } from './planners/suspension';
import { Remote } from './remote';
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

export const copyObject = operation({
  summary: 'An object as a manifest to apply, without the fields that its cluster has filled in.',
  input: copyRequest,
  parts: OBJECT_PARTS,
  async run({ ignore, ...request }, call, services): Promise<CopiedManifest> {
    const answer = await readObject(request, call, services);
    const { object } = parseLosslessJson(answer) as { object: KubeObject };
    const { id } = await services.readers.findKind(request.kind);
    return { manifest: toYaml(copyOf(object, id, ignore)) };
  },
});

export const suspendField = operation({
  summary: "The field by which a kind's schema lets its objects be suspended.",
  input: suspendFieldRequest,
  async run({ cluster, kind }, { caller, signal }, { readers }): Promise<SuspendField> {
    const remote = new Remote(caller, readers.clusters.get(cluster), signal);
    const { id } = await readers.findKind(kind);
    // A menu asks this, and can do without the answer of a cluster that fails.
    return { field: (await suspendFieldOfKind(remote, id).catch(() => undefined)) ?? null };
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
