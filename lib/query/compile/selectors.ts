import { didYouMean } from '@/lib/api/suggest';
import type { Cell } from '@/lib/api/window';
import type { KindSchema } from '@/lib/cache/kind-schema';
import { ParseError } from '@/lib/kube/parse-error';
import type { FieldRequirement } from '@/lib/kube/selectors/field-selector';
import { matchesLabelValue, type LabelRequirement } from '@/lib/kube/selectors/label-selector';
import { not, oneOf, type Filter } from '@/lib/query/filter';

/** A negative requirement also holds where the key is absent, so it is "has none that match". */
export function labelFilter({ key, operator, values }: LabelRequirement): Filter {
  const prefix = `${key}=`;
  if (operator === 'in' || operator === 'notin') {
    const labels = values.map((value) => prefix + value);
    return not(oneOf('labels', labels), operator === 'notin');
  }
  const positive = { key, values, operator: operator === '!' ? ('exists' as const) : operator };
  const test = (label: Cell): boolean =>
    typeof label === 'string' &&
    label.startsWith(prefix) &&
    (positive.operator === 'exists' || matchesLabelValue(positive, label.slice(prefix.length)));
  const labelKey = positive.operator === 'exists' ? key : undefined;
  return not({ type: 'test', field: 'labels', test, labelKey }, operator === '!');
}

export function fieldFilter(requirement: FieldRequirement, { selectorFields }: KindSchema): Filter {
  const { field: path, value, negated, position } = requirement;
  const field = selectorFields.get(path);
  if (!field) {
    const hint = didYouMean(path, selectorFields.keys());
    throw new ParseError(`This kind cannot be selected by the field "${path}".${hint}`, position);
  }
  // A row whose cluster does not have the field counts as having it empty.
  const test = (stored: Cell): boolean => (stored ?? '') === value;
  return not({ type: 'test', field, only: [value], test }, negated);
}
