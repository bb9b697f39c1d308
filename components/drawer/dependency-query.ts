import type { Dependency } from '@/lib/api/features/interpreter-operations';

/** A label selector in kubectl's syntax. */
export function selectorText(selector: Dependency['labelSelector']): string {
  const pairs = Object.entries(selector?.matchLabels ?? {}).map((pair) => pair.join('='));
  const expressions = (selector?.matchExpressions ?? []).map(({ key, operator, values = [] }) => {
    if (operator === 'Exists') return key;
    if (operator === 'DoesNotExist') return `!${key}`;
    return `${key} ${operator.toLowerCase()} (${values.join(',')})`;
  });
  return [...pairs, ...expressions].join(',');
}

/** The `q` for what a selector picks. An empty selector picks everything. */
export function selectorQuery(selector: Dependency['labelSelector']): string {
  const text = selectorText(selector);
  return text && `label:${text}`;
}
