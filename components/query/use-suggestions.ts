import { useCompletions } from '@/components/fleet/use-completions';
import { useFields } from '@/components/fleet/use-fields';
import { useScope } from '@/components/fleet/use-scope';
import { formatCount } from '@/components/ui/format';
import type { Column } from '@/lib/api/window';
import type { TableKind } from './keys';
import {
  hasValues,
  keySuggestions,
  pathSuggestions,
  presenceSuggestions,
  type Slot,
  type Suggestion,
  valueText,
} from './suggestions';

export function useSuggestions(
  kind: TableKind,
  columns: Column[],
  slot: Slot | null,
): Suggestion[] {
  const [scope] = useScope();
  const { key = null, prefix = '', others: q } = slot ?? {};
  const isInPath = slot?.path !== undefined;
  const { items: fields } = useFields(kind.id, isInPath ? prefix : null);
  const values = useCompletions(
    key !== null && hasValues(key, kind, columns)
      ? { kind: kind.id, key, prefix, q, ...scope }
      : null,
  );

  if (!slot) return [];
  if (isInPath) return pathSuggestions(slot, fields);
  if (key === null) return keySuggestions(prefix, kind, columns);
  if (key === 'has') return presenceSuggestions(prefix, kind, columns);
  return values.map(({ value, count }) => ({
    label: value,
    detail: formatCount(count),
    text: valueText(key, value),
  }));
}
