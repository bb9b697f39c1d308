import { LIMITS } from '@/lib/api/limits';
import { parseLosslessJson, stringifyLosslessJson } from '@/lib/kube/json';
import { isKubeObject, type KubeObject } from '@/lib/kube/object';
import { apiVersionOf, kindId, type ServedResource } from '@/lib/kube/reference';
import { withoutSecretValues } from '@/lib/kube/secrets/secret';
import { contentIn, fieldsOf, KUBERNETES_MAGIC, TYPE_META, UNKNOWN } from '@/lib/sources/protobuf';
import { BUILT_IN_KINDS, TYPES } from './built-in-kinds';
import { CONVERSIONS } from './conversions';
import { ProtobufDecoder } from './protobuf-object';
import { withDefaults, type Defaults } from './schema-defaults';

/** What a CRD says about reading its kind. */
export interface CustomRules {
  /** True if only the conversion webhook can convert between its versions. */
  needsWebhook: boolean;
  /** By `apiVersion`. */
  defaults: Record<string, Defaults | undefined>;
}

export type Decoded =
  | { object: KubeObject; bytes: Buffer; lacksFields: boolean; problem?: undefined }
  /** Completes "a value …". It never quotes the value, which may be a Secret's. */
  | { problem: string };

class Unreadable extends Error {}

const ENCRYPTED = /^k8s:enc:([a-z]{1,16}):/;
const TYPE_NAME = /^[\w./-]{1,128}$/;

const MESSAGES = new Map(
  TYPES.kinds.map((kind) => [`${apiVersionOf(kind)} ${kind.kind}`, kind.message]),
);
const decoder = new ProtobufDecoder();

/**
 * Decodes a value of etcd to what the API server would send, without a Secret's values. It never
 * throws.
 */
export function decodeStored(
  value: Buffer,
  revision: number,
  served: ServedResource,
  rules?: CustomRules,
): Decoded {
  try {
    if (value.length > LIMITS.objectBytes) throw new Unreadable('is over the limit of 16 MiB');
    const isProtobuf = value.subarray(0, KUBERNETES_MAGIC.length).equals(KUBERNETES_MAGIC);
    const stored = isProtobuf ? fromProtobuf(value) : fromJson(value);
    if (!isKubeObject(stored)) throw new Unreadable('is not a Kubernetes object');
    const complete = asServed(stored, served, rules);
    const object = withoutSecretValues(complete);
    object.metadata.resourceVersion = `${revision}`;
    return { ...written(object), lacksFields: isProtobuf && decoder.metUnknownField };
  } catch (error) {
    return { problem: error instanceof Unreadable ? error.message : 'is damaged' };
  }
}

function fromJson(value: Buffer): unknown {
  const start = value.toString('latin1', 0, 32);
  const provider = ENCRYPTED.exec(start)?.[1];
  if (provider) throw new Unreadable(`is encrypted at rest (${provider})`);
  if (!start.trimStart().startsWith('{')) throw new Unreadable('is neither JSON nor protobuf');
  return parseLosslessJson(value.toString());
}

function fromProtobuf(value: Buffer): unknown {
  const envelope = fieldsOf(value.subarray(KUBERNETES_MAGIC.length));
  const type = fieldsOf(contentIn(envelope, UNKNOWN.typeMeta));
  const apiVersion = contentIn(type, TYPE_META.apiVersion).toString();
  const kind = contentIn(type, TYPE_META.kind).toString();
  const message = MESSAGES.get(`${apiVersion} ${kind}`);
  if (!message || contentIn(envelope, UNKNOWN.contentEncoding).length > 0) {
    throw new Unreadable(`is the protobuf of ${typeName(apiVersion, kind)}, which is not known`);
  }
  return { kind, apiVersion, ...decoder.decode(message, contentIn(envelope, UNKNOWN.raw)) };
}

function asServed(stored: KubeObject, served: ServedResource, rules?: CustomRules): KubeObject {
  const wanted = apiVersionOf(served);
  const { apiVersion = wanted, kind = served.kind } = stored;
  const id = kindId(served);
  const conversion = CONVERSIONS.get(id);
  const isRenamed =
    !BUILT_IN_KINDS.has(id) && !rules?.needsWebhook && apiVersion.startsWith(`${served.group}/`);
  const isConverted = conversion?.from === apiVersion;
  if (kind !== served.kind || (apiVersion !== wanted && !isRenamed && !isConverted)) {
    const cause = rules?.needsWebhook ? 'only its webhook can convert' : 'cannot be converted';
    throw new Unreadable(`is stored as ${typeName(apiVersion, kind)}, which ${cause}`);
  }
  const object = isConverted
    ? conversion.convert(stored)
    : (withDefaults(stored, rules?.defaults[apiVersion]) as KubeObject);
  return { ...object, apiVersion: wanted, kind };
}

function typeName(apiVersion: string, kind: string): string {
  return TYPE_NAME.test(apiVersion) && TYPE_NAME.test(kind) ? `${apiVersion} ${kind}` : 'a type';
}

/** The bytes keep large integers exact. The object is what `JSON.parse` makes of the bytes. */
function written(object: KubeObject): { object: KubeObject; bytes: Buffer } {
  try {
    return { object, bytes: Buffer.from(JSON.stringify(object)) };
  } catch {
    // It has a bigint, which is rare and three times as slow to write.
    const text = stringifyLosslessJson(object);
    return { object: JSON.parse(text) as KubeObject, bytes: Buffer.from(text) };
  }
}
