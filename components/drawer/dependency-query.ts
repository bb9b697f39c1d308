import type { Dependency } from '@/lib/api/features/interpreter-operations';

/** Formats a label selector in kubectl's syntax. */
export function selectorText(selector: Dependency['labelSelector']): string {
  const pairs = Object.entries(selector?.matchLabels ?? {}).map((pair) => pair.join('='));
  const expressions = (selector?.matchExpressions ?? []).map(({ key, operator, values = [] }) => {
    if (operator === 'Exists') return key;
    if (operator === 'DoesNotExist') return `!${key}`;
    return `${key} ${operator.toLowerCase()} (${values.join(',')})`;
  });
  return [...pairs, ...expressions].join(',');
}

/** The `q` that matches the same objects as a selector. An empty selector matches everything. */
export function selectorQuery(selector: Dependency['labelSelector']): string {
  const text = selectorText(selector);
  return text && `label:${text}`;
}
