import type { FieldInfo, FieldType } from '@/lib/api/features/fields';
import { writePath } from '@/lib/formats/keys';
import { isRecord } from '@/lib/kube/object';
import { isSecretObject } from '@/lib/kube/secrets/secret';
import type { Shape } from './shape';

/** A field of a kind: what the schema says of it, and the values that sampled objects have there. */
export interface Place {
  path: string;
  name: string;
  description: string;
  shape: Shape | undefined;
  values: unknown[];
  /** It is a Secret, even if no value shows that. */
  isSecret?: boolean;
}

const SECRET_VALUES = ['data', 'stringData'];
const LONGEST_EXAMPLE = 80;
const MOST_NESTED_LISTS = 4;

/** The dialect has no way to write an empty key, a backslash or a key that is just `*`. */
const UNWRITABLE = /^\*?$|\\/;

export function isList({ shape, values }: Place): boolean {
  return shape?.type === 'list' || values.some(Array.isArray);
}

/** The items of a list, under the subscript as it is written. */
export function itemsOf(place: Place, subscript: string): Place {
  const values = place.values.flatMap((value): unknown[] => (Array.isArray(value) ? value : []));
  return { ...place, path: place.path + subscript, shape: place.shape?.each, values };
}

/** The place itself, or for a list all of its items. */
export function throughLists(place: Place): Place {
  let inner = place;
  for (let depth = 0; depth < MOST_NESTED_LISTS && isList(inner); depth++) {
    inner = itemsOf(inner, '[*]');
  }
  return inner;
}

/** The fields that the schema or any value has here, except for a Secret's values. */
export function fieldsOf({ path, shape, values, isSecret }: Place): Place[] {
  const found = new Map<string, unknown[]>();
  for (const name of shape?.fields.keys() ?? []) found.set(name, []);
  for (const value of values.filter(isRecord)) {
    const hidden = isSecretObject(value) ? SECRET_VALUES : [];
    for (const [name, child] of Object.entries(value)) {
      if (child === null || hidden.includes(name)) continue;
      if (!found.get(name)?.push(child)) found.set(name, [child]);
    }
  }
  if (isSecret) for (const name of SECRET_VALUES) found.delete(name);
  return [...found]
    .filter(([name]) => !UNWRITABLE.test(name))
    .map(([name, children]) => {
      const field = shape?.fields.get(name);
      return {
        path: path + writePath([name]),
        name,
        description: field?.description ?? '',
        shape: field?.shape ?? shape?.each,
        values: children,
      };
    });
}

function typeOf(value: unknown): FieldType {
  if (isRecord(value)) return 'object';
  if (typeof value === 'number' || typeof value === 'bigint') return 'number';
  return typeof value === 'string' ? 'string' : typeof value === 'boolean' ? 'boolean' : 'any';
}

export function describe({ path, description, shape, values }: Place): FieldInfo {
  const declared = shape?.type ?? 'any';
  const example = values.find((value) => typeof value !== 'object' && value !== '');
  return {
    path,
    type: declared === 'any' || declared === 'list' ? typeOf(values[0]) : declared,
    description,
    example:
      example === undefined ? null : String(example).slice(0, LONGEST_EXAMPLE).toWellFormed(),
    isSeen: values.length > 0,
  };
}
