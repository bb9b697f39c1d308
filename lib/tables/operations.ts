import { readableRequest, type Readable } from '@/lib/api/features/access';
import { objectRequest } from '@/lib/api/parameters';
import { exportRequest, windowRequest, completionsRequest, rowsRequest } from '@/lib/api/requests';
import { type Services, operation, partAndMerge } from '@/lib/operations/operation';
import { countKey, mergeCompletions } from './completions';
import { exportRows, EXPORT_PARTS } from './export';
import { readObject, OBJECT_PARTS } from './read-object';
import type { Windows } from './windows';
interface TableServices extends Services {
  windows: Windows;
}

export const rows = operation({
  summary: "A window of one kind's rows, or with `watch` a stream of it.",
  input: rowsRequest,
  isShared: true,
  run: ({ watch, ...request }, { caller }, { windows }: TableServices) =>
    windows.read(request, caller),
  topic: {
    input: windowRequest,
    subscribe: (request, { caller, signal }, { windows }, sink) =>
      windows.subscribe(request, caller, { window: sink.update, failure: sink.fail }, signal),
  },
});

export const exportTable = operation({
  summary: 'The whole result of a query as CSV.',
  input: exportRequest,
  format: 'csv',
  parts: EXPORT_PARTS,
  run: exportRows,
});

export const completions = operation({
  summary: 'The commonest values of a key of `q`.',
  input: completionsRequest,
  isShared: true,
  ...partAndMerge(countKey, mergeCompletions),
});

export const object = operation({
  summary: 'One object, as its cluster sends it.',
  input: objectRequest,
  format: 'json-text',
  parts: OBJECT_PARTS,
  run: readObject,
});

/** A paused table holds on to its rows, and drops those that the caller may no longer list. */
export const readable = operation({
  summary: 'Where the caller may list a kind.',
  input: readableRequest,
  async run(request, { caller }, { readers }): Promise<Readable> {
    const kind = await readers.findKind(request.kind);
    const { clusters, scope } = readers.target(kind, request, caller.permissions);
    return {
      clusters: clusters.flatMap((name) => {
        const granted = scope.namespacesIn(name);
        if (!granted) return [];
        return [{ name, namespaces: granted === 'all' ? granted : [...granted].sort() }];
      }),
    };
  },
  topic: { changes: ({ readers }) => readers.stateChanges },
});
