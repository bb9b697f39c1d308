import type { ObjectIdentity } from '@/lib/kube/reference';
import type { Block } from './bodies/block';
import { unpack, type Packed } from './columns/packed';
import { blankRow, type BaseRow, type StoredRow, type Value } from './row';

/** Finished rows and their bodies, as the ingest thread hands them over. */
export interface RowBatch {
  /** 1 for each row that is a deletion. */
  deleted: Uint8Array;
  fields: Record<string, Packed>;
  /** One body for each row, in order. That of a deletion is the object's last state. */
  blocks: Block[];
  /** About how much memory it takes. */
  bytes: number;
}

export type BatchRows = Pick<RowBatch, 'fields'>;

export function textOf(batch: BatchRows, field: keyof BaseRow, index: number): string {
  return unpack(batch.fields[field]!, index) as string;
}

export function identityAt(batch: BatchRows, index: number): ObjectIdentity {
  return {
    cluster: textOf(batch, 'cluster', index),
    namespace: textOf(batch, 'namespace', index),
    name: textOf(batch, 'name', index),
  };
}

const blanks = new WeakMap<BatchRows, Record<string, Value>>();

export function rowAt(batch: BatchRows, index: number): StoredRow {
  const { fields } = batch;
  if (!blanks.has(batch)) blanks.set(batch, blankRow(Object.keys(fields)));
  const row = { ...blanks.get(batch) };
  for (const id in fields) row[id] = unpack(fields[id]!, index);
  return row as StoredRow;
}
