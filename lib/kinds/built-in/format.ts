import type { V1LabelSelector, V1LabelSelectorRequirement } from '@kubernetes/client-node';
import type { Wire } from '@/lib/kinds/define';

export const NONE = '<none>';
export const UNSET = '<unset>';
export const UNKNOWN = '<unknown>';

export function formatLabels(labels: Record<string, string> | undefined): string {
  const terms = Object.entries(labels ?? {}).map(([key, value]) => `${key}=${value}`);
  return terms.sort().join(',') || NONE;
}

function formatExpression({ key = '', operator = '', values }: Wire<V1LabelSelectorRequirement>) {
  if (operator === 'Exists') return key;
  if (operator === 'DoesNotExist') return `!${key}`;
  return `${key} ${operator.toLowerCase()} (${values?.toSorted().join(',') ?? ''})`;
}

/** Ordered by key, where `formatLabels` orders by the whole term; kubectl does the same. */
export function formatSelector(selector: Wire<V1LabelSelector> | undefined): string {
  const labels = Object.entries(selector?.matchLabels ?? {});
  const terms = labels.map(([key, value]) => ({ key, text: `${key}=${value}` }));
  for (const expression of selector?.matchExpressions ?? []) {
    terms.push({ key: expression.key ?? '', text: formatExpression(expression) });
  }
  terms.sort((left, right) => (left.key < right.key ? -1 : Number(left.key > right.key)));
  return terms.map(({ text }) => text).join(',') || NONE;
}

/** The first few items and how many are left, as in `a,b,c + 2 more...`. */
export function abridge(items: string[], shown: number, separator = ','): string {
  const head = items.slice(0, shown).join(separator);
  return items.length > shown ? `${head} + ${items.length - shown} more...` : head;
}

export function countKeys(map: object | undefined): number {
  return map ? Object.keys(map).length : 0;
}
