import { isRecord } from '@/lib/kube/object';

export type Fields = Record<string, unknown>;

/**
 * A place in an object, read as Go reads it into a struct: what is absent or null is the zero
 * value, and a value of another type is an error that names its path.
 */
export class Field {
  constructor(
    readonly value: unknown,
    readonly path = '',
  ) {}

  get isSet(): boolean {
    return this.value !== undefined && this.value !== null;
  }

  at(...keys: string[]): Field {
    return keys.reduce<Field>((parent, key) => {
      const fields = parent.record();
      const path = parent.path ? `${parent.path}.${key}` : key;
      return new Field(Object.hasOwn(fields, key) ? fields[key] : undefined, path);
    }, this);
  }

  record(): Fields {
    if (!this.isSet) return {};
    if (isRecord(this.value)) return this.value;
    throw this.mistyped('a map');
  }

  entries(): [string, Field][] {
    return Object.keys(this.record()).map((key) => [key, this.at(key)]);
  }

  items(): Field[] {
    if (!this.isSet) return [];
    if (!Array.isArray(this.value)) throw this.mistyped('a list');
    return this.value.map((item, index) => new Field(item, `${this.path}[${index}]`));
  }

  text(): string {
    if (!this.isSet) return '';
    if (typeof this.value === 'string') return this.value;
    throw this.mistyped('a string');
  }

  textMap(): Record<string, string> {
    return Object.fromEntries(this.entries().map(([key, field]) => [key, field.text()]));
  }

  integer(): number {
    if (!this.isSet) return 0;
    if (typeof this.value === 'bigint' || Number.isInteger(this.value)) return Number(this.value);
    throw this.mistyped('a whole number');
  }

  mistyped(wanted: string): Error {
    return new Error(`${this.path || 'the value'} must be ${wanted}`);
  }
}

/** Without what Go's `omitempty` leaves out, except for the keys that are `kept`. */
export function omitEmpty(fields: Fields, kept: readonly string[] = []): Fields {
  const entries = Object.entries(fields);
  return Object.fromEntries(entries.filter(([key, value]) => kept.includes(key) || isFull(value)));
}

function isFull(value: unknown): boolean {
  return typeof value === 'object' && value ? Object.keys(value).length > 0 : Boolean(value);
}

/** A copy of the map with a value at a path, or with nothing there for undefined. */
export function withValue(parent: Field, [key = '', ...rest]: string[], value: unknown): Fields {
  const child = rest.length > 0 ? withValue(parent.at(key), rest, value) : value;
  const copy = { ...parent.record(), [key]: child };
  if (child === undefined) delete copy[key];
  return copy;
}
