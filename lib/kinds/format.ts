import type { V1LabelSelector, V1LabelSelectorRequirement } from '@kubernetes/client-node';
import type { Wire } from './define';

export const NONE = '<none>';
export const UNSET = '<unset>';
export const UNKNOWN = '<unknown>';

function joinByKey(terms: [key: string, term: string][]): string {
  terms.sort(([left], [right]) => (left < right ? -1 : Number(left > right)));
  return terms.map(([, term]) => term).join(',') || NONE;
}

function equalities(labels: Record<string, string> | undefined): [string, string][] {
  return Object.entries(labels ?? {}).map(([key, value]) => [key, `${key}=${value}`]);
}

export function formatLabels(labels: Record<string, string> | undefined): string {
  return joinByKey(equalities(labels));
}

function formatExpression({ key = '', operator = '', values }: Wire<V1LabelSelectorRequirement>) {
  if (operator === 'Exists') return key;
  if (operator === 'DoesNotExist') return `!${key}`;
  return `${key} ${operator.toLowerCase()} (${values?.toSorted().join(',') ?? ''})`;
}

export function formatSelector(selector: Wire<V1LabelSelector> | undefined): string {
  const terms = equalities(selector?.matchLabels);
  for (const expression of selector?.matchExpressions ?? []) {
    terms.push([expression.key ?? '', formatExpression(expression)]);
  }
  return joinByKey(terms);
}

/** The first few items and how many are left, as in `a,b,c + 2 more...`. */
export function abridge(items: string[], shown: number, separator = ','): string {
  const head = items.slice(0, shown).join(separator);
  return items.length > shown ? `${head} + ${items.length - shown} more...` : head;
}

export function countKeys(map: object | undefined): number {
  return map ? Object.keys(map).length : 0;
}
