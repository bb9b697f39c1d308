import { useCompletions } from '@/components/fleet/use-completions';
import { useFields } from '@/components/fleet/use-fields';
import { useScope } from '@/components/fleet/use-scope';
import { includesText } from '@/components/ui/format';
import type { Choice } from '@/components/ui/inputs/checklist';
import { PathText } from '@/components/ui/path-text';
import type { FieldInfo } from '@/lib/api/features/fields';
import { NAMESPACE_LABEL_PREFIX, NODE_LABEL_PREFIX } from '@/lib/api/values/keys';
import { LABEL_COLUMN_PREFIX } from '@/lib/api/window';
import { isPath } from '@/lib/formats/keys';
import { labelKeyProblem } from '@/lib/kube/selectors/label-selector';
import { isFieldColumn, LABEL_OWNERS, labelPrefixOf } from './keys';

/** Fewer letters are part of too many fields. */
const SHORTEST_FIELD_SEARCH = 3;

interface Search {
  kind: string;
  typed: string;
  /** These stay in the list, even if the fleet no longer has them. */
  checked: string[];
}

/** The keys of one kind of label that match the search. A search may begin with the prefix itself. */
function useLabelsOf(
  prefix: string,
  prefixes: string[],
  { kind, typed, checked }: Search,
): Choice[] {
  const [scope] = useScope();
  const named = labelPrefixOf(typed);
  const isWanted = prefixes.includes(prefix) && !isPath(typed) && (named ?? prefix) === prefix;
  const text = typed.slice(named?.length).split('=')[0]!;
  const found = useCompletions(
    isWanted ? { kind, key: prefix.slice(0, -1), prefix: text, ...scope } : null,
  );
  if (!isWanted) return [];
  const own = checked.filter((id) => id.startsWith(prefix)).map((id) => id.slice(prefix.length));
  const keys = new Set([...found.map(({ value }) => value), ...own]);
  if (text && !labelKeyProblem(text) && (named || prefix === LABEL_COLUMN_PREFIX)) keys.add(text);
  return [...keys]
    .filter((key) => includesText(key, text))
    .map((key) => ({ value: prefix + key, label: key, detail: LABEL_OWNERS[prefix] }));
}

export function useLabelChoices(prefixes: string[], search: Search): Choice[] {
  return [
    ...useLabelsOf(LABEL_COLUMN_PREFIX, prefixes, search),
    ...useLabelsOf(NAMESPACE_LABEL_PREFIX, prefixes, search),
    ...useLabelsOf(NODE_LABEL_PREFIX, prefixes, search),
    ...useLabelsOf('cluster-label:', prefixes, search),
  ];
}

/** The field paths that match the search. Choosing an object goes on to its fields. */
export function usePathChoices(
  { kind, typed, checked }: Search,
  isOffered: (field: FieldInfo) => boolean = () => true,
): Choice[] {
  const isWord = typed.length >= SHORTEST_FIELD_SEARCH && /^\w+$/.test(typed);
  const { items: found, isLoading } = useFields(
    kind,
    isPath(typed) ? typed : isWord ? `.${typed}` : null,
  );
  const choiceOf = (path: string): Choice => ({
    value: path,
    label: <PathText path={path} />,
    detail: 'Field',
  });
  const offered = found
    .filter((field) => field.type === 'object' || isOffered(field))
    .map(({ path, type }) => ({
      ...choiceOf(path),
      ...(type === 'object' && { leadsTo: `${path}.` }),
    }));
  const others = checked.filter((id) => isPath(id) && includesText(id, typed));
  // What was typed comes after its completions, or Enter would take a half-typed path.
  if (!isLoading && isPath(typed) && isFieldColumn({ id: kind, namespaced: false }, typed))
    others.push(typed);
  const unlisted = [...new Set(others)].filter((id) => !found.some(({ path }) => path === id));
  return [...offered, ...unlisted.map(choiceOf)];
}
