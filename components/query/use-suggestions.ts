import { useCompletions } from '@/components/fleet/use-completions';
import { useScope } from '@/components/fleet/use-scope';
import { formatCount } from '@/components/ui/format';
import type { Column } from '@/lib/api/window';
import { FIXED_KEYS } from '@/lib/formats/query-syntax';
import { keySuggestions, type Slot, type Suggestion, valueText } from './suggestions';

export function useSuggestions(kind: string, columns: Column[], slot: Slot | null): Suggestion[] {
  const [scope] = useScope();
  const { key = null, prefix = '', others: q } = slot ?? {};
  const hasValues =
    key !== null &&
    (FIXED_KEYS.some((fixed) => fixed === key) ||
      columns.some(({ id, type }) => id === key && type === 'string'));
  const values = useCompletions(hasValues ? { kind, key, prefix, q, ...scope } : null);

  if (!slot) return [];
  if (key === null) return keySuggestions(prefix, columns);
  return values.map(({ value, count }) => ({
    label: value,
    detail: formatCount(count),
    text: valueText(key, value),
  }));
}
