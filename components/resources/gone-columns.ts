import { isFieldColumn, labelPrefixOf, type TableKind } from '@/components/query/keys';
import { termsOf } from '@/components/query/terms';
import { FIXED_COLUMNS } from '@/components/table/columns';
import { sortedColumn, sortKeys } from '@/components/table/sorting';
import { DEFAULT_COLUMNS } from '@/components/views/use-saved-views';
import { USES } from '@/lib/api/values/keys';
import { type Column, LABEL_COLUMN_PREFIX } from '@/lib/api/window';
import { FIXED_KEYS } from '@/lib/formats/query-syntax';
import { looksLikeAddress } from '@/lib/kube/values/address';
import { looksLikeImage } from '@/lib/kube/values/image';
import { PODS_AND_WORKLOADS } from '@/lib/kube/workloads';

interface TableQuery {
  kind: TableKind;
  sort: string;
  q: string;
  columnIds: string[];
  /** Only a saved query loses terms. In a typed one, an unknown key is reported as an error. */
  isSavedQuery: boolean;
}

/**
 * Removes the columns that a kind no longer has from the sort and the query, and returns their ids.
 */
export function withoutGoneColumns(
  { kind, sort, q, columnIds, isSavedQuery }: TableQuery,
  columns: Column[],
): { sort: string; q: string; gone: string[] } {
  const ids = [...FIXED_COLUMNS, ...columns]
    .map(({ id }) => id)
    .concat('age', USES, DEFAULT_COLUMNS);
  const isGone = (id: string): boolean =>
    !id.startsWith(LABEL_COLUMN_PREFIX) &&
    !ids.includes(id.toLowerCase()) &&
    !isFieldColumn(kind, id);
  const keys = [...FIXED_KEYS, ...ids];
  const hasImages = PODS_AND_WORKLOADS.includes(kind.id);
  const terms = (isSavedQuery ? termsOf(q) : []).flatMap((term) => {
    if (term.type === 'name' || term.type === 'labels') return [];
    if (keys.includes(term.key) || labelPrefixOf(term.key) || !isGone(term.key)) return [];
    const isWord =
      term.type === 'match' &&
      (term.written[term.key.length] === '=' ||
        looksLikeAddress(term.written) ||
        (hasImages && looksLikeImage(term.written)));
    return isWord ? [] : [term];
  });
  const named = [...sortKeys(sort).map(sortedColumn), ...columnIds].filter(isGone);
  return {
    sort: sortKeys(sort)
      .filter((key) => !isGone(sortedColumn(key)))
      .join(','),
    q: terms.reduceRight(
      (text, { start, end }) => text.slice(0, start) + text.slice(end).trimStart(),
      q,
    ),
    gone: [...new Set([...named, ...terms.map(({ key }) => key)])],
  };
}
