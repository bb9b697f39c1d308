import { CLUSTER_ANNOTATION, type Identity } from '@/lib/gateway/wire/stamp';
import { StatusError } from '@/lib/gateway/wire/status';

/** Every protobuf body of Kubernetes begins with this, and goes on as a `runtime.Unknown`. */
const MAGIC = Buffer.from('k8s\0');

/** Field numbers, from apimachinery's generated.proto files. */
const UNKNOWN = { typeMeta: 1, raw: 2 };
const TYPE_META = { kind: 2 };
const OBJECT = { metadata: 1 };
const OBJECT_META = { resourceVersion: 6, annotations: 12 };
const MAP_ENTRY = { key: 1, value: 2 };
const DELETE_OPTIONS = { preconditions: 2 };
const PRECONDITIONS = { resourceVersion: 2 };

const [VARINT, FIXED_64, DELIMITED, FIXED_32] = [0, 1, 2, 5];

interface Field {
  number: number;
  /** With its tag. */
  bytes: Buffer;
  /** If it is a string or a message. */
  content?: Buffer;
}

/** An object or DeleteOptions with another version and without our annotation. No schema is needed. */
export function restoreProtobuf(body: Buffer, restore: (identity: Identity) => Identity): Buffer {
  if (!body.subarray(0, MAGIC.length).equals(MAGIC)) return body;
  const envelope = body.subarray(MAGIC.length);
  const withVersion = (message: Buffer, number: number, cluster?: string): Buffer => {
    const given = contentOf(message, number)?.toString();
    const { resourceVersion = '' } = restore({ resourceVersion: given, cluster });
    return edit(message, number, () => Buffer.from(resourceVersion));
  };
  const restoreMetadata = (metadata: Buffer): Buffer => {
    let cluster: string | undefined;
    const unmarked = edit(metadata, OBJECT_META.annotations, (entry) => {
      if (contentOf(entry, MAP_ENTRY.key)?.toString() !== CLUSTER_ANNOTATION) return entry;
      cluster = contentOf(entry, MAP_ENTRY.value)?.toString();
      return undefined;
    });
    return withVersion(unmarked, OBJECT_META.resourceVersion, cluster);
  };

  const kind = contentOf(contentOf(envelope, UNKNOWN.typeMeta) ?? Buffer.alloc(0), TYPE_META.kind);
  const restored = edit(envelope, UNKNOWN.raw, (raw) =>
    kind?.toString() === 'DeleteOptions'
      ? edit(raw, DELETE_OPTIONS.preconditions, (one) =>
          withVersion(one, PRECONDITIONS.resourceVersion),
        )
      : edit(raw, OBJECT.metadata, restoreMetadata),
  );
  return Buffer.concat([MAGIC, restored]);
}

function contentOf(message: Buffer, number: number): Buffer | undefined {
  return fieldsOf(message).find((field) => field.number === number)?.content;
}

/** Changes each field of this number, or removes it where the change gives nothing. */
function edit(
  message: Buffer,
  number: number,
  change: (content: Buffer) => Buffer | undefined,
): Buffer {
  return Buffer.concat(
    fieldsOf(message).flatMap((field) => {
      if (field.number !== number || !field.content) return [field.bytes];
      const content = change(field.content);
      return content ? [varint(number * 8 + DELIMITED), varint(content.length), content] : [];
    }),
  );
}

function fieldsOf(message: Buffer): Field[] {
  const fields: Field[] = [];
  let at = 0;
  const readVarint = (): number => {
    let value = 0;
    for (let scale = 1; ; scale *= 128) {
      const byte = message[at++] ?? 0;
      value += (byte & 0x7f) * scale;
      if (byte < 0x80) return value;
    }
  };
  while (at < message.length) {
    const [start, tag] = [at, readVarint()];
    const type = tag % 8;
    const size = type === VARINT || type === DELIMITED ? readVarint() : NaN;
    const contentStart = at;
    at += { [VARINT]: 0, [FIXED_64]: 8, [DELIMITED]: size, [FIXED_32]: 4 }[type] ?? NaN;
    if (!(at <= message.length)) throw new StatusError(400, 'the body is not valid protobuf');
    const content = type === DELIMITED ? message.subarray(contentStart, at) : undefined;
    fields.push({ number: Math.floor(tag / 8), bytes: message.subarray(start, at), content });
  }
  return fields;
}

function varint(value: number): Buffer {
  const bytes: number[] = [];
  for (; value >= 0x80; value = Math.floor(value / 128)) bytes.push((value % 128) | 0x80);
  return Buffer.from([...bytes, value]);
}
