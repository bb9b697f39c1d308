import { parseAsNativeArrayOf, parseAsString, useQueryStates } from 'nuqs';
import { urlOf } from '@/components/data/http';
import type { Scope } from '@/components/fleet/use-scope';

/** The value of `add` for a new registry with no kinds. */
export const BLANK = '-';

const PARSERS = {
  /** The name of the registry that is being edited. */
  registry: parseAsString,
  /** The kinds that a new registry starts with, separated by commas. */
  add: parseAsString,
  clusters: parseAsNativeArrayOf(parseAsString),
  namespaces: parseAsNativeArrayOf(parseAsString),
};

const URL_KEYS = { clusters: 'add-cluster', namespaces: 'add-namespace' };

export interface EditorLocation {
  registry: string | null;
  add: string | null;
  clusters: string[];
  namespaces: string[];
}

/** What the editor has open, kept in the URL. Setting null closes it. */
export function useRegistryUrl(): [
  EditorLocation,
  (place: Partial<EditorLocation> | null) => void,
] {
  const [place, setPlace] = useQueryStates(PARSERS, { history: 'push', urlKeys: URL_KEYS });
  return [place, (next) => void setPlace(next)];
}

/** Links to the editor, with a new registry for these kinds. */
export function addKindHref(kinds: string[], { cluster, namespace }: Scope): string {
  const prefilled = { [URL_KEYS.clusters]: cluster, [URL_KEYS.namespaces]: namespace };
  return urlOf('/cache', { add: kinds.join(), ...prefilled });
}
