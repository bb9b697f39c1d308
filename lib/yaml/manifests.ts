import { isRecord } from '@/lib/kube/object';
import { readYaml, type YamlDocument, type YamlOptions } from './reader';

/** An opening brace at the start of a line, where the line before closed an object. */
const NEXT_JSON_OBJECT = /^\{(?<=\}\s+\{)/gm;

/**
 * For manifests that Fleetglass stores itself, where a duplicate key would silently lose a value.
 */
export const STRICT: YamlOptions = { allowDuplicateKeys: false };

/** The documents of a YAML or JSON text, with the values that kubectl would read. */
export function readDocuments(text: string, options: YamlOptions = {}): YamlDocument[] {
  // A stream of JSON objects, as jq prints it, has no markers between its documents.
  const marked = /^\s*\{/.test(text) ? text.replace(NEXT_JSON_OBJECT, '--- {') : text;
  return readYaml(marked, { scalarsAsKubectl: true, allowDuplicateKeys: true, ...options });
}

/** Each document, with a list's items in the place of the list. Throws as `readYaml` does. */
export function readManifests(text: string, options?: YamlOptions): YamlDocument[] {
  return readDocuments(text, options).flatMap(({ value, lineOf }): YamlDocument[] => {
    const items = itemsOf(value);
    if (!items) return [{ value, lineOf }];
    return items.map((item, index) => ({
      value: item,
      lineOf: (path) => lineOf(['items', index, ...path]),
    }));
  });
}

/** The items of a typed list, such as a PodList, may omit their `apiVersion` and `kind`. */
function itemsOf(list: unknown): unknown[] | undefined {
  if (!isRecord(list) || typeof list.kind !== 'string' || !list.kind.endsWith('List')) return;
  if (!Array.isArray(list.items)) return undefined;
  if (list.kind === 'List') return list.items;
  const type = { apiVersion: list.apiVersion, kind: list.kind.slice(0, -'List'.length) };
  return list.items.map((item: unknown) => (isRecord(item) ? { ...type, ...item } : item));
}

/** The steps of a place such as `spec.ports[0].name`. */
export function pathIn(place: string): string[] {
  return place.split(/[.[\]]+/).filter(Boolean);
}
