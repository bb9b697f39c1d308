import { crc32 } from 'node:zlib';
import { type Cell, type Health } from '@/lib/api/window';
import { rulesFor } from '@/lib/kinds';
import { ownerOf, workloadOf } from '@/lib/kinds/ownership';
import type { ColumnRule, CustomSchema } from '@/lib/kinds/rules';
import { isRecord, type KubeObject } from '@/lib/kube/object';
import type { ServedResource } from '@/lib/kube/reference';
import { BlockWriter } from './bodies/block';
import type { Packed } from './columns/packed';
import { packerFor, type Packer } from './columns/packer';
import type { IncomingEnvelope } from './identity';
import {
  BASE_STORAGE,
  cellField,
  selectorField,
  traitField,
  type BaseRow,
  type FieldSpec,
  type Value,
} from './row';
import type { RowBatch } from './row-batch';

/** All that decides how an object becomes a row. Plain data, so that it can cross threads. */
export interface Projection {
  served: ServedResource;
  custom?: CustomSchema;
}

interface Field extends FieldSpec {
  read(envelope: IncomingEnvelope): Value;
  packer: Packer;
}

/** Collects objects as rows and compressed bodies. It keeps no parsed object. */
export class BatchBuilder {
  private readonly fields: Field[];
  private readonly bodies = new BlockWriter();
  private deleted: number[] = [];

  constructor({ served, custom }: Projection) {
    const rules = rulesFor(served, custom);
    let health: Health | null = null;
    const base: Record<keyof BaseRow, Field['read']> = {
      cluster: ({ cluster }) => cluster,
      namespace: ({ namespace }) => namespace,
      name: ({ name }) => name,
      uid: ({ object }) => object.metadata.uid ?? '',
      resourceVersion: ({ object }) => object.metadata.resourceVersion ?? '',
      created: ({ object }) => Date.parse(object.metadata.creationTimestamp ?? ''),
      labels: ({ object }) => labelsOf(object),
      images: ({ object }) => rules.images(object),
      health: ({ object }) => {
        health = rules.health(object);
        return health?.status ?? null;
      },
      // Fields are read in order, so this uses the health that was worked out just above.
      healthMessage: () => health?.message ?? null,
      healthSince: ({ object, bytes }) =>
        rules.healthSince(object, health, () => parseInFull(bytes)),
      owner: ({ object }) => ownerOf(object),
      workload: ({ object }) => workloadOf(object),
      addresses: ({ object }) => spaced(rules.addresses(object)),
      fingerprint: ({ object, bytes }) => fingerprintOf(object, bytes, rules.unread.length > 0),
    };
    const fields: Omit<Field, 'packer'>[] = [
      ...Object.entries(base).map(([id, read]) => {
        return { id, storage: BASE_STORAGE[id as keyof BaseRow], read };
      }),
      ...rules.columns.map((column) => ({
        ...cellField(column),
        read: ({ object }: IncomingEnvelope) => storedCell(column, object),
      })),
      ...Object.entries(rules.fields).map(([path, read]) => ({
        ...selectorField(path),
        read: ({ object }: IncomingEnvelope) => read(object),
      })),
      ...Object.entries(rules.traits).map(([trait, read]) => ({
        ...traitField(trait),
        read: ({ object }: IncomingEnvelope) => read(object),
      })),
    ];
    this.fields = fields.map((field) => ({ ...field, packer: packerFor(field.storage) }));
  }

  get size(): number {
    return this.deleted.length;
  }

  add(envelope: IncomingEnvelope): void {
    for (const field of this.fields) field.packer.add(field.read(envelope));
    this.bodies.add(envelope.bytes);
    this.deleted.push(envelope.type === 'DELETED' ? 1 : 0);
  }

  /** Returns everything added so far, and empties the builder. */
  finish(): RowBatch {
    const fields: Record<string, Packed> = {};
    for (const { id, packer } of this.fields) fields[id] = packer.finish();
    const blocks = this.bodies.finish();
    const parts = [...Object.values(fields), ...blocks].flatMap((one): unknown[] =>
      Object.values(one),
    );
    const bytes = parts.reduce<number>(
      (sum, part) => sum + (ArrayBuffer.isView(part) ? part.byteLength : 0),
      0,
    );
    return { deleted: new Uint8Array(this.deleted.splice(0)), fields, blocks, bytes };
  }
}

/** The fields that the objects given to a builder for this projection may lack the contents of. */
export function unreadFieldsOf({ served, custom }: Projection): string[] {
  // A printer column may point anywhere.
  if (custom) return JSON.stringify(custom).includes('managedFields') ? [] : ['managedFields'];
  return ['managedFields', ...rulesFor(served).unread];
}

function parseInFull(bytes: Uint8Array): KubeObject {
  return JSON.parse(new TextDecoder().decode(bytes)) as KubeObject;
}

function labelsOf({ metadata: { labels } }: KubeObject): string[] {
  const entries: string[] = [];
  if (isRecord(labels)) for (const key in labels) entries.push(`${key}=${labels[key]}`);
  return entries;
}

function spaced(addresses: string[]): string {
  return addresses.length > 0 ? ` ${addresses.join(' ')} ` : '';
}

export function storedCell(column: ColumnRule, object: KubeObject): Cell {
  const cell = column.read(object);
  return column.type === 'time' && typeof cell === 'string' ? Date.parse(cell) : cell;
}

const SPEC = Buffer.from('"spec":{');
const STATUS = Buffer.from(',"status":{');

/**
 * A checksum of all that users write in an object. While it is unchanged, only the status has
 * changed, so history need not unpack the object. It may also change when nothing written has.
 */
export function fingerprintOf(object: KubeObject, bytes: Uint8Array, isAbridged = false): number {
  const { labels, annotations, deletionTimestamp, finalizers, ownerReferences } = object.metadata;
  const written = [labels, annotations, deletionTimestamp, finalizers, ownerReferences?.length];
  // Only the generation shows a change to a large integer, which parsing rounds, or to a hidden
  // value.
  const metadata = JSON.stringify([written, object.metadata.generation]);
  return crc32(
    specBytes(object, bytes) ?? restOf(isAbridged ? parseInFull(bytes) : object),
    crc32(metadata),
  );
}

/**
 * A range of the JSON that includes the whole spec. Serializing the spec again would be ten times
 * slower.
 */
function specBytes(object: KubeObject, bytes: Uint8Array): Buffer | undefined {
  const keys = Object.keys(object).filter((key) => key !== 'apiVersion' && key !== 'kind');
  const isUsual = keys.join() === 'metadata,spec,status';
  if (!isUsual || !isRecord(object.spec) || !isRecord(object.status)) return undefined;
  const text = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const start = text.indexOf(SPEC);
  const end = text.lastIndexOf(STATUS);
  return start >= 0 && end > start ? text.subarray(start, end) : undefined;
}

function restOf({ apiVersion, kind, metadata, status, ...rest }: KubeObject): string {
  return JSON.stringify(rest);
}
