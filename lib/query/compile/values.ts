import type { Cell } from '@/lib/api/window';
import type { TermOf } from '@/lib/formats/query-syntax';
import { ParseError } from '@/lib/kube/parse-error';
import { splitValues } from '@/lib/kube/values/value-list';
import { isAsStored } from '@/lib/query/field';
import { globTest, testOf, type FieldTest, type Filter } from '@/lib/query/filter';
import { cellOf, textsOf, type ViewColumn } from '@/lib/query/view-column';
import { parseAmount } from './comparison';
import { labelFilter } from './selectors';

function cellTest({ field }: ViewColumn, test: (value: Cell) => boolean): FieldTest {
  const { id, present, lookUp } = field;
  return { ...testOf(id, present ? (stored) => test(present(stored)) : test), lookUp };
}

/** The rows in which the column's value passes, or any of its values. */
export function valueTest(view: ViewColumn, test: (value: Cell) => boolean): FieldTest {
  return cellTest(view, view.isList ? (values) => splitValues(values).some(test) : test);
}

export function hasValue(view: ViewColumn): Filter {
  const { labelKey } = view.field;
  if (labelKey !== undefined) return labelFilter({ key: labelKey, operator: 'exists', values: [] });
  return cellTest(view, (value) =>
    view.isList ? Boolean(value) : textsOf(view, value).length > 0,
  );
}

/** `key:a,b*`. Throws a ParseError. */
export function matchTest(view: ViewColumn, term: TermOf<'match'>): Filter {
  const { column, field, isList, expand = (glob) => glob } = view;
  if (column.unit) return amountTest(view, term);
  const match = globTest(
    field.id,
    term.values.map((glob) => expand(glob, term.valueStart)),
  );
  if (isList) return { ...valueTest(view, match.test), containing: match.globs };
  if (column.type !== 'time' && isAsStored(field)) return match;
  return valueTest(
    view,
    (value) => (value !== null || !field.lookUp) && match.test(cellOf(view, value)),
  );
}

/** An amount has many spellings, such as `500m` and `0.5`. */
function amountTest(view: ViewColumn, { key, values, valueStart }: TermOf<'match'>): Filter {
  const amounts = values.map((glob): Cell => {
    const amount = parseAmount(glob.join('*'));
    if (amount !== undefined) return amount;
    throw new ParseError(
      `"${key}" is an amount, as in ${key}>100, not "${glob.join('*')}".`,
      valueStart,
    );
  });
  return valueTest(view, (value) => amounts.includes(value));
}
