import { isRecord } from '@/lib/kube/object';
import { compareText } from '@/lib/kube/text';
import { readYaml } from '@/lib/yaml/reader';
import { toYaml } from '@/lib/yaml/writer';

type Fields = Record<string, unknown>;

/** Converts every number to a double, as a script sees it. */
export function withDoubles(object: Fields): Fields {
  const text = JSON.stringify(object, (_, value: unknown) =>
    typeof value === 'bigint' ? Number(value) : value,
  );
  return JSON.parse(text) as Fields;
}

function sorted(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(sorted);
  if (!isRecord(value)) return value;
  const entries = Object.entries(value).sort(([one], [other]) => compareText(one, other));
  return Object.fromEntries(entries.map(([key, field]) => [key, sorted(field)]));
}

/**
 * Formats an object for diffing: YAML with sorted keys, since Lua loses their order, and no
 * `managedFields`.
 */
export function objectText(object: unknown): string {
  if (!isRecord(object) || !isRecord(object.metadata)) return toYaml(sorted(object));
  return toYaml(sorted({ ...object, metadata: { ...object.metadata, managedFields: undefined } }));
}

/** Parses pasted text into documents. Invalid text gives none, and the server reports the error. */
export function documentsIn(text: string): unknown[] {
  try {
    return readYaml(text).map(({ value }) => value);
  } catch {
    return [];
  }
}
