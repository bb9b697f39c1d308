import { isRecord } from '@/lib/kube/object';
import { readYaml, type YamlDocument } from './yaml-reader';

export interface Manifest {
  value: unknown;
  line: number;
}

/** An opening brace at the start of a line, where the line before closed an object. */
const NEXT_JSON_OBJECT = /^\{(?<=\}\s+\{)/gm;

/** The documents of a YAML or JSON text, with the values that kubectl would read. */
export function readDocuments(text: string): YamlDocument[] {
  // A stream of JSON objects, as jq prints it, has no markers between its documents.
  const marked = /^\s*\{/.test(text) ? text.replace(NEXT_JSON_OBJECT, '--- {') : text;
  return readYaml(marked, { scalarsAsKubectl: true, allowDuplicateKeys: true });
}

/** Each document, with a list's items in the place of the list. Throws as `readYaml` does. */
export function readManifests(text: string): Manifest[] {
  return readDocuments(text).flatMap(({ value, lineOf }) => {
    const items = itemsOf(value);
    if (!items) return { value, line: lineOf([]) };
    return items.map((item, index) => ({ value: item, line: lineOf(['items', index]) }));
  });
}

/** The items of a typed list, such as a PodList, may leave their type to it. */
function itemsOf(list: unknown): unknown[] | undefined {
  if (!isRecord(list) || typeof list.kind !== 'string' || !list.kind.endsWith('List')) return;
  if (!Array.isArray(list.items)) return undefined;
  if (list.kind === 'List') return list.items;
  const type = { apiVersion: list.apiVersion, kind: list.kind.slice(0, -'List'.length) };
  return list.items.map((item: unknown) => (isRecord(item) ? { ...type, ...item } : item));
}
