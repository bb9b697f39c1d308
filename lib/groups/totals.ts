import { splitValues } from '@/lib/kube/values/value-list';
import type { Rows } from '@/lib/query/reader';
import type { Codes } from '@/lib/query/select/pairs';
import type { ViewColumn } from '@/lib/query/view-column';

/** By health, where '' is none, and then by id. */
export function countHealth(rows: Rows, slots: Uint32Array, ids: Codes): Map<string, Float64Array> {
  const { codes, size: statuses, valueOf } = rows.coded({ id: 'health' }, slots);
  const { size } = ids;
  const counts = countPlaces(codes, ids, new Float64Array(statuses * size));
  const byStatus = new Map<string, Float64Array>();
  for (let code = 0; code < statuses; code++) {
    const own = counts.subarray(code * size, (code + 1) * size);
    if (own.some(Boolean)) byStatus.set(`${valueOf(code) ?? ''}`, own);
  }
  return byStatus;
}

function countPlaces(
  rows: Uint32Array,
  { codes, size }: Codes,
  counts: Float64Array,
): Float64Array {
  for (let index = 0; index < codes.length; index++)
    counts[Math.imul(rows[index]!, size) + codes[index]!]!++;
  return counts;
}

/** By id: the sum of a column, and how many rows add nothing to it. A path adds all of its values. */
export function sumUp(
  rows: Rows,
  { field, isList, measure }: ViewColumn,
  slots: Uint32Array,
  ids: Codes,
): Record<'totals' | 'missing', Float64Array> {
  if (rows.storageOf(field.id) === 'number')
    return addUp(rows.numbers(field, slots), undefined, ids);
  const { codes, size, valueOf } = rows.coded(field, slots);
  const byCode = Float64Array.from({ length: size }, (_, code) => {
    const values = isList ? splitValues(valueOf(code)) : [valueOf(code)];
    const amounts = values.flatMap((value) => measure!(value) ?? []);
    return amounts.length > 0 ? amounts.reduce((sum, one) => sum + one) : NaN;
  });
  return addUp(byCode, codes, ids);
}

/** The amounts are by row, or by each row's code if there are codes. */
function addUp(
  amounts: Float64Array,
  codes: Uint32Array | undefined,
  { codes: ids, size }: Codes,
): ReturnType<typeof sumUp> {
  const totals = new Float64Array(size);
  const missing = new Float64Array(size);
  for (let index = 0; index < ids.length; index++) {
    const amount = amounts[codes ? codes[index]! : index]!;
    if (Number.isNaN(amount)) missing[ids[index]!]!++;
    else totals[ids[index]!]! += amount;
  }
  return { totals, missing };
}
