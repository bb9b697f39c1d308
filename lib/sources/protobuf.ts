import protobuf from 'protobufjs/minimal.js';
import { SourceError } from './source-error';

export type Reader = protobuf.Reader;

export const VARINT = 0;
export const DELIMITED = 2;

/** Every protobuf object of Kubernetes begins with this, and goes on as a `runtime.Unknown`. */
export const KUBERNETES_MAGIC = Buffer.from('k8s\0');

/** Field numbers of that envelope. */
export const UNKNOWN = { typeMeta: 1, raw: 2, contentEncoding: 3 };
export const TYPE_META = { apiVersion: 1, kind: 2 };
export const MAP_ENTRY = { key: 1, value: 2 };

export interface WireField {
  number: number;
  /** The field's bytes, including its tag. */
  bytes: Buffer;
  /** Set for a string or a message. */
  content?: Buffer;
  /** Set for a varint. */
  integer?: number | bigint;
}

export function readerOf(message: Buffer): Reader {
  return protobuf.Reader.create(message);
}

/** Returns a bigint only if a double cannot hold the value. */
export function readInt64(reader: Reader): number | bigint {
  const { low, high } = reader.int64();
  const value = high * 2 ** 32 + (low >>> 0);
  return Number.isSafeInteger(value) ? value : (BigInt(high) << 32n) + BigInt(low >>> 0);
}

/**
 * Reads a message without a schema. The buffers are views of the message. Throws if it is not
 * protobuf.
 */
export function fieldsOf(message: Buffer): WireField[] {
  try {
    return readFields(message);
  } catch {
    throw new SourceError('server', 'a protobuf message is damaged');
  }
}

function readFields(message: Buffer): WireField[] {
  const reader = readerOf(message);
  const fields: WireField[] = [];
  while (reader.pos < reader.len) {
    const start = reader.pos;
    const tag = reader.uint32();
    const type = tag & 7;
    const content = type === DELIMITED ? (reader.bytes() as Buffer) : undefined;
    const integer = type === VARINT ? readInt64(reader) : undefined;
    if (type !== DELIMITED && type !== VARINT) reader.skipType(type);
    fields.push({
      number: tag >>> 3,
      bytes: message.subarray(start, reader.pos),
      content,
      integer,
    });
  }
  return fields;
}

/** A missing field reads as empty, as protobuf specifies. */
export function contentIn(fields: WireField[], number: number): Buffer {
  return fields.findLast((field) => field.number === number)?.content ?? Buffer.alloc(0);
}

export function integerIn(fields: WireField[], number: number): number | bigint {
  return fields.findLast((field) => field.number === number)?.integer ?? 0;
}

/**
 * Encodes values by field number. A buffer is bytes or a message, and an undefined value is left
 * out.
 */
export function encodeMessage(
  fields: Record<number, Uint8Array | string | number | boolean | undefined>,
): Buffer {
  const writer = protobuf.Writer.create();
  for (const [number, value] of Object.entries(fields)) {
    if (value === undefined) continue;
    const isVarint = typeof value === 'number' || typeof value === 'boolean';
    writer.uint32(Number(number) * 8 + (isVarint ? VARINT : DELIMITED));
    if (isVarint) writer.int64(Number(value));
    else writer.bytes(typeof value === 'string' ? Buffer.from(value) : value);
  }
  return Buffer.from(writer.finish());
}
