import type { Cell } from '@/lib/api/window';
import type { CachedObject, PageOptions } from './cache';
import type { ResourceRead } from './resource-read';

/** Gives the objects of each batch their rows as it is taken, if the request asks for them. */
export function* withRows(
  batches: Iterable<CachedObject[]>,
  read: ResourceRead,
  { rows }: Pick<PageOptions, 'rows'>,
): Generator<CachedObject[]> {
  if (!rows) return yield* batches;
  const reader = read.reader();
  const fields = reader.schema.columns.map(({ field }) => field);
  for (const batch of batches) {
    const columns = fields.map((field) => reader.column(field));
    yield batch.map((cached) => {
      const { cluster, key, epoch, sequence } = cached;
      const namespace = key.slice(0, key.indexOf('/'));
      const name = key.slice(namespace.length + 1);
      const slot = reader.find({ cluster, namespace, name });
      if (
        slot === undefined ||
        epoch !== reader.objectLog.epoch ||
        sequence !== reader.sequenceOf(slot)
      )
        return cached;
      const cells: Record<string, Cell> = {};
      for (let at = 0; at < fields.length; at++)
        cells[fields[at]!] = columns[at]!.read(slot) as Cell;
      const row = { namespace, name, cells, labels: reader.column('labels').read(slot) };
      return { cluster, key, epoch, sequence, row, body: rows === 'only' ? '' : cached.body };
    });
  }
}
