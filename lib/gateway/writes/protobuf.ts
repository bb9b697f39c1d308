import { CLUSTER_ANNOTATION, type Identity } from '@/lib/gateway/wire/identity';
import { StatusError } from '@/lib/gateway/wire/status';
import {
  encodeMessage,
  fieldsOf,
  type WireField,
  KUBERNETES_MAGIC as MAGIC,
  MAP_ENTRY,
  TYPE_META,
  UNKNOWN,
} from '@/lib/sources/protobuf';

/** Field numbers, from apimachinery's generated.proto files. */
const OBJECT = { metadata: 1 };
const OBJECT_META = { resourceVersion: 6, annotations: 12 };
const DELETE_OPTIONS = { preconditions: 2 };
const PRECONDITIONS = { resourceVersion: 2 };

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
  return fieldsIn(message).find((field) => field.number === number)?.content;
}

/** Changes each field of this number, or removes it where the change gives nothing. */
function edit(
  message: Buffer,
  number: number,
  change: (content: Buffer) => Buffer | undefined,
): Buffer {
  return Buffer.concat(
    fieldsIn(message).flatMap((field) => {
      if (field.number !== number || !field.content) return [field.bytes];
      const content = change(field.content);
      return content ? [encodeMessage({ [number]: content })] : [];
    }),
  );
}

function fieldsIn(message: Buffer): WireField[] {
  try {
    return fieldsOf(message);
  } catch {
    throw new StatusError(400, 'the body is not valid protobuf');
  }
}
