import type { KindInfo } from '@/lib/api/features/fleet';
import { LIMITS } from '@/lib/api/limits';
import {
  NAMESPACE_LABEL_PREFIX,
  NODE_LABEL_PREFIX,
  optionalColumnsOf,
  USES,
  USING_KINDS,
} from '@/lib/api/values/keys';
import { type Column, LABEL_COLUMN_PREFIX } from '@/lib/api/window';
import { isPath, pathAt } from '@/lib/formats/keys';
import { parseSteps } from '@/lib/kube/selectors/jsonpath-syntax';
import { labelKeyProblem } from '@/lib/kube/selectors/label-selector';

/** What decides which keys a table has besides its columns. */
export type TableKind = Pick<KindInfo, 'id' | 'namespaced'>;

const SECRET_VALUES = /^\.(data|stringData)($|[.[])/;

/** Whose label a key with each prefix holds. */
export const LABEL_OWNERS: Record<string, string> = {
  [LABEL_COLUMN_PREFIX]: 'Label',
  [NAMESPACE_LABEL_PREFIX]: 'Namespace label',
  [NODE_LABEL_PREFIX]: 'Node label',
  'cluster-label:': 'Cluster label',
};

export function labelPrefixOf(key: string): string | undefined {
  return Object.keys(LABEL_OWNERS).find((prefix) => key.startsWith(prefix));
}

/** The prefixes of the labels that a kind takes from other objects. */
export function joinedLabelsOf({ id, namespaced }: TableKind): string[] {
  return [
    ...(namespaced ? [NAMESPACE_LABEL_PREFIX] : []),
    ...(id === 'pods' ? [NODE_LABEL_PREFIX] : []),
  ];
}

export function hasUses(kind: string): boolean {
  return USING_KINDS.includes(kind);
}

/** The columns that can be chosen by their title, whether or not the table has them now. */
export function namedColumnsOf(kind: string, available: Column[]): Column[] {
  const uses: Column[] = hasUses(kind) ? [{ id: USES, title: 'Uses', type: 'string' }] : [];
  const all = new Map(
    [...available, ...optionalColumnsOf(kind), ...uses].map((one) => [one.id, one]),
  );
  return [...all.values()].filter(({ id }) => !labelPrefixOf(id) && !isPath(id));
}

/** Whether the text is one whole field path. */
function isWholePath(text: string): boolean {
  if (text.length > LIMITS.pathCharacters || pathAt(text, 0) !== text) return false;
  try {
    return parseSteps(text).every((step) => step.type !== 'field' || step.name !== '');
  } catch {
    return false;
  }
}

/** Whether the kind has this column only on request, through `fieldColumns`. */
export function isFieldColumn(kind: TableKind, id: string): boolean {
  if (isPath(id)) return isWholePath(id) && !(kind.id === 'secrets' && SECRET_VALUES.test(id));
  const prefix = joinedLabelsOf(kind).find((one) => id.startsWith(one));
  if (prefix) return !labelKeyProblem(id.slice(prefix.length));
  return id === USES ? hasUses(kind.id) : optionalColumnsOf(kind.id).some((one) => one.id === id);
}
