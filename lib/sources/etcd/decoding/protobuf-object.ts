import { parseLosslessJson } from '@/lib/kube/json';
import {
  contentIn,
  fieldsOf,
  integerIn,
  readerOf,
  readInt64,
  DELIMITED,
  MAP_ENTRY,
  VARINT,
  type Reader,
} from '@/lib/sources/protobuf';
import { TYPES } from './built-in-kinds';
import type { EmptyRule } from './type-table';

type Read = (reader: Reader) => unknown;

interface Field {
  /** The position among the fields of its message. */
  index: number;
  name: string;
  shape: 'one' | 'list' | 'map';
  empty: EmptyRule;
  wireType: number;
  read: Read;
}

interface Fields {
  all: Field[];
  byNumber: Field[];
}

/** Decodes to the zero value of any type: the number 0, or no bytes. */
const ZERO = Buffer.from([0]);

const bytesOf = (reader: Reader): Buffer => reader.bytes() as Buffer;
const fieldsAt = (reader: Reader) => fieldsOf(bytesOf(reader));

/** Go's zero time is stored as no bytes at all. `digits` is how many decimals JSON shows. */
function timeReader(digits: 0 | 6): Read {
  return (reader) => {
    const fields = fieldsAt(reader);
    if (fields.length === 0) return null;
    const whole = new Date(Number(integerIn(fields, 1)) * 1000).toISOString().slice(0, -5);
    const nanoseconds = `${integerIn(fields, 2)}`.padStart(9, '0');
    return digits === 0 ? `${whole}Z` : `${whole}.${nanoseconds.slice(0, digits)}Z`;
  };
}

function readEmbeddedJson(reader: Reader): unknown {
  const raw = contentIn(fieldsAt(reader), 1);
  return raw.length === 0 ? null : parseLosslessJson(raw.toString());
}

const VARINTS: Record<string, Read> = {
  bool: (reader) => reader.bool(),
  int32: (reader) => reader.int32(),
  int64: readInt64,
};

/** Strings, and the messages whose JSON is not that of their fields. */
const LEAVES: Record<string, Read> = {
  string: (reader) => reader.string(),
  bytes: (reader) => bytesOf(reader).toString('base64'),
  Time: timeReader(0),
  MicroTime: timeReader(6),
  Quantity: (reader) => contentIn(fieldsAt(reader), 1).toString() || '0',
  IntOrString(reader) {
    const fields = fieldsAt(reader);
    return integerIn(fields, 1) === 0 ? integerIn(fields, 2) : contentIn(fields, 3).toString();
  },
  FieldsV1: readEmbeddedJson,
  RawExtension: readEmbeddedJson,
  ExtraValue: (reader) => fieldsAt(reader).map(({ content }) => `${content}`),
};

/** Turns Kubernetes' protobuf into what the API server would write as JSON. */
export class ProtobufDecoder {
  /** True if the last decoded object had a value in a field that the type table lacks. */
  metUnknownField = false;
  private readonly compiled = new Map<string, Fields>();

  /** Throws if the bytes are not such a message. An integer beyond a double is a bigint. */
  decode(message: string, bytes: Buffer): Record<string, unknown> {
    this.metUnknownField = false;
    return this.readFields(readerOf(bytes), bytes.length, this.compile(message));
  }

  private compile(message: string): Fields {
    const known = this.compiled.get(message);
    if (known) return known;
    const byNumber: Field[] = [];
    const all = TYPES.messages[message]!.map(([number, name, written, empty], index): Field => {
      const shape = written.startsWith('[]') ? 'list' : written.startsWith('{}') ? 'map' : 'one';
      const type = shape === 'one' ? written : written.slice(2);
      const read = VARINTS[type] ?? LEAVES[type] ?? this.messageReader(type);
      const wireType = type in VARINTS && shape !== 'map' ? VARINT : DELIMITED;
      return (byNumber[number] = { index, name, shape, empty, wireType, read });
    });
    this.compiled.set(message, { all, byNumber });
    return { all, byNumber };
  }

  private messageReader(message: string): Read {
    const fields = this.compile(message);
    return (reader) => {
      const length = reader.uint32();
      return this.readFields(reader, reader.pos + length, fields);
    };
  }

  private readFields(
    reader: Reader,
    end: number,
    { all, byNumber }: Fields,
  ): Record<string, unknown> {
    const values = new Array<unknown>(all.length);
    while (reader.pos < end) {
      const tag = reader.uint32();
      const field = byNumber[tag >>> 3];
      if (!field) {
        this.metUnknownField ||= reader.buf[reader.pos] !== 0;
        reader.skipType(tag & 7);
      } else if ((tag & 7) !== field.wireType) {
        throw new Error('a field has the wrong wire type');
      } else if (field.shape === 'one') {
        values[field.index] = field.read(reader);
      } else {
        const item = field.shape === 'map' ? readEntry(reader, field.read) : field.read(reader);
        ((values[field.index] ??= []) as unknown[]).push(item);
      }
    }
    if (reader.pos !== end) throw new Error('a field runs past its message');

    const object: Record<string, unknown> = {};
    for (const field of all) {
      const value = shown(field, values[field.index]);
      if (field.name === '') Object.assign(object, value);
      else if (value !== undefined) object[field.name] = value;
    }
    return object;
  }
}

function readEntry(reader: Reader, read: Read): [string, unknown] {
  const end = reader.uint32() + reader.pos;
  let key = '';
  let value: unknown;
  while (reader.pos < end) {
    const tag = reader.uint32();
    if (tag === MAP_ENTRY.key * 8 + DELIMITED) key = reader.string();
    else if (tag === MAP_ENTRY.value * 8 + DELIMITED) value = read(reader);
    else throw new Error('a map has a strange entry');
  }
  if (reader.pos !== end) throw new Error('a field runs past its entry');
  return [key, value === undefined ? read(readerOf(ZERO)) : value];
}

/** Undefined for a field that JSON leaves out. */
function shown({ shape, empty, read }: Field, value: unknown): unknown {
  if (value === undefined) {
    return empty === 'zero' ? read(readerOf(ZERO)) : empty === 'null' ? null : undefined;
  }
  if (shape === 'map') return Object.fromEntries(value as [string, unknown][]);
  return empty === 'omit' && !value ? undefined : value;
}
