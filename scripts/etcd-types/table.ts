import type { EmptyRule, FieldEntry, TypeTable } from '@/lib/sources/etcd/decoding/type-table';
import type { DescribedField, StructTag } from './binary';

export interface Schema {
  type?: string;
  required?: string[];
  properties?: Record<string, { default?: unknown }>;
}

export interface Evidence {
  messages: Map<string, DescribedField[]>;
  tags: StructTag[];
  /** By the message's short name. */
  schemas: Map<string, Schema>;
}

/** Types whose JSON does not follow from their fields. The decoder has a function for each. */
const SPECIAL = /\.(Time|MicroTime|Quantity|IntOrString|FieldsV1|RawExtension|ExtraValue)$/;

/** Where tags disagree and OpenAPI misleads. e2e/etcd/types.test.ts finds such fields. */
const CORRECTIONS: Record<string, EmptyRule> = {
  'core.v1.LocalObjectReference name': 'omit',
  'core.v1.TypedLocalObjectReference apiGroup': 'null',
  'core.v1.TypedObjectReference apiGroup': 'null',
  'discovery.v1.EndpointSlice ports': 'null',
  'resource.v1.AllocatedDeviceStatus conditions': 'null',
  'resource.v1.DeviceClaim requests': 'null',
};

/** `core.v1.Pod`, from its name in a descriptor or in OpenAPI. */
export const shortName = (name: string): string => name.split('.').slice(-3).join('.');

/** A few fields have different names in protobuf and in JSON. */
function jsonNameOf(field: DescribedField, schema: Schema, { tags }: Evidence): string | undefined {
  const names = Object.keys(schema.properties ?? {});
  const isTagged = (name: string): boolean =>
    tags.some(
      (tag) =>
        tag.jsonName === name && tag.number === field.number && tag.protobufName === field.name,
    );
  return (
    names.find((name) => name.toLowerCase() === field.name.toLowerCase()) ?? names.find(isTagged)
  );
}

function emptyRuleOf(field: DescribedField, schema: Schema, { tags }: Evidence): EmptyRule {
  const { name, number, type, isRepeated, isValue } = field;
  const options = tags
    .filter((tag) => tag.jsonName === name && tag.number === number)
    .map((tag) => tag.options);
  const isPlain = isValue && !isRepeated;
  if (isPlain && type.includes('.')) {
    return options.some((one) => one.includes('omitzero')) ? 'omit' : 'zero';
  }
  // Where tags disagree, OpenAPI decides: it gives a zero default to a value that is always written.
  const choices = new Set(options.map((one) => one.includes('omitempty')));
  const hasZeroDefault = ['', 0, false].some((zero) => zero === schema.properties?.[name]?.default);
  const isAlwaysWritten = isPlain ? hasZeroDefault : schema.required?.includes(name);
  const isOmitted = choices.size === 1 ? choices.has(true) : !isAlwaysWritten;
  if (isPlain) return isOmitted ? 'omit' : 'zero';
  if (!isOmitted) return 'null';
  return isRepeated || type === 'bytes' ? 'omit' : 'pointer';
}

/**
 * The table of the messages that these roots refer to. Throws if the descriptors, tags and OpenAPI
 * contradict each other.
 */
export function messageTable(roots: string[], evidence: Evidence): TypeTable['messages'] {
  const table = new Map<string, FieldEntry[]>();

  /** A struct that is only ever inlined has no schema of its own, and is read by its parent's. */
  function include(type: string, parent?: Schema): string {
    if (type.startsWith('#')) throw new Error(`The decoder lacks the scalar type ${type}.`);
    if (!type.includes('.')) return type;
    const special = SPECIAL.exec(type)?.[1];
    const name = shortName(type);
    if (special || table.has(name)) return special ?? name;
    const schema = evidence.schemas.get(name) ?? parent;
    const fields = evidence.messages.get(type);
    if (!fields || schema?.type !== 'object') throw new Error(`${type} is not a plain object.`);
    table.set(name, []);
    table.set(
      name,
      fields.map((field) => entryOf(name, field, schema)),
    );
    return name;
  }

  function entryOf(owner: string, field: DescribedField, schema: Schema): FieldEntry {
    const { number, type, isRepeated, isValue } = field;
    const name = jsonNameOf(field, schema, evidence);
    if (!name) {
      if (isValue && !isRepeated && type.includes('.'))
        return [number, '', include(type, schema), 'zero'];
      throw new Error(`OpenAPI has no property for the field ${field.name} of type ${type}.`);
    }
    const isMap = isRepeated && /\.[A-Z]\w*\.\w+Entry$/.test(type);
    const element = include(isMap ? evidence.messages.get(type)![1]!.type : type);
    const shape = isMap ? '{}' : isRepeated ? '[]' : '';
    const empty =
      CORRECTIONS[`${owner} ${name}`] ?? emptyRuleOf({ ...field, name }, schema, evidence);
    return [number, name, shape + element, empty];
  }

  for (const root of roots) include(root);
  return Object.fromEntries([...table].sort(([left], [right]) => (left < right ? -1 : 1)));
}
