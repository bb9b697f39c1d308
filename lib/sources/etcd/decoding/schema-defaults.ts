import { isRecord } from '@/lib/kube/object';

/** A custom kind's schema, reduced to its defaults and the paths that lead to them. */
export interface Defaults {
  default?: unknown;
  nullable?: boolean;
  properties?: [name: string, Defaults][];
  items?: Defaults;
  additionalProperties?: Defaults;
}

/** Returns undefined for a schema without defaults. */
export function defaultsOf(schema: unknown): Defaults | undefined {
  if (!isRecord(schema)) return undefined;
  const properties = Object.entries(isRecord(schema.properties) ? schema.properties : {}).flatMap(
    ([name, inner]): [string, Defaults][] => {
      const defaults = defaultsOf(inner);
      return defaults ? [[name, defaults]] : [];
    },
  );
  const found = {
    default: schema.default ?? undefined,
    properties: properties.length > 0 ? properties : undefined,
    items: defaultsOf(schema.items),
    additionalProperties: defaultsOf(schema.additionalProperties),
  };
  const hasAny = Object.values(found).some((one) => one !== undefined);
  return hasAny ? { ...found, nullable: schema.nullable === true } : undefined;
}

/** An API server fills these in as it reads, so an object that is older than a default has it too. */
export function withDefaults(given: unknown, defaults: Defaults | undefined): unknown {
  if (!defaults) return given;
  const isUnset = given === undefined || (given === null && !defaults.nullable);
  const value = isUnset ? (defaults.default ?? given) : given;
  if (Array.isArray(value)) return value.map((item) => withDefaults(item, defaults.items));
  if (!isRecord(value)) return value;
  const fields = new Map(Object.entries(value));
  for (const [name, inner] of fields) {
    fields.set(name, withDefaults(inner, defaults.additionalProperties));
  }
  for (const [name, inner] of defaults.properties ?? []) {
    const filled = withDefaults(fields.get(name), inner);
    if (filled !== undefined) fields.set(name, filled);
  }
  return Object.fromEntries(fields);
}
