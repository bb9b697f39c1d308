/** Between a LabelSelector as objects hold it, its requirements, and its text. */

import type { Expression, LabelSelector } from '@/lib/api/features/registries';
import { LABEL_OPERATORS } from '@/lib/api/values/registries';
import { isRecord, textAt, valueAt } from '@/lib/kube/object';
import { parseLabelSelector, type LabelRequirement } from '@/lib/kube/selectors/label-selector';

const OPERATORS = Object.keys(LABEL_OPERATORS) as Expression['operator'][];

export function requirementsOf(selector: LabelSelector | undefined): LabelRequirement[] {
  const equalities = Object.entries(selector?.matchLabels ?? {}).map(
    ([key, value]): Expression => ({ key, operator: 'In', values: [value] }),
  );
  return [...equalities, ...(selector?.matchExpressions ?? [])].map(({ key, operator, values }) => {
    return { key, operator: LABEL_OPERATORS[operator], values: values ?? [] };
  });
}

/** Undefined for no text. Throws for text that is no selector, or that no object can hold. */
export function labelSelectorOf(text: string): LabelSelector | undefined {
  const matchExpressions = parseLabelSelector(text).map(({ key, operator: sign, values }) => {
    const operator = OPERATORS.find((name) => LABEL_OPERATORS[name] === sign);
    if (!operator) throw new Error(`A selector of clusters cannot compare with "${sign}".`);
    return { key, operator, ...(values.length > 0 && { values }) };
  });
  return matchExpressions.length > 0 ? { matchExpressions } : undefined;
}

/** Takes what it finds, whatever the value's shape. */
export function labelSelectorText(selector: unknown): string {
  const labels = valueAt(selector, 'matchLabels');
  const expressions = valueAt(selector, 'matchExpressions');
  return [
    ...Object.entries(isRecord(labels) ? labels : {}).map(([key, value]) => `${key}=${value}`),
    ...(Array.isArray(expressions) ? expressions : []).map(expressionText),
  ].join(', ');
}

function expressionText(expression: unknown): string {
  const key = textAt(expression, 'key');
  const operator = textAt(expression, 'operator');
  const values = [valueAt(expression, 'values') ?? []].flat();
  if (operator === 'Exists') return key;
  if (operator === 'DoesNotExist') return `!${key}`;
  if (values.length === 1) return `${key}${operator === 'NotIn' ? '!=' : '='}${values[0]}`;
  return `${key} ${operator.toLowerCase()} (${values.join(', ')})`;
}
