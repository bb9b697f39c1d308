import { useQueryStates } from 'nuqs';
import { replacePath } from '@/components/query/terms';
import { sortedColumn, sortKeys } from '@/components/table/sorting';
import type { PathRepair } from './key-notices';
import { GROUP_PARSERS, QUERY_PARSERS } from './table-url';
import type { ColumnChoice } from './use-column-choice';

const PARSERS = { ...QUERY_PARSERS, ...GROUP_PARSERS };

/** Replaces a field path wherever the table uses it. */
export function usePathRepair(kind: string, choice: ColumnChoice): PathRepair {
  const [{ q, sort, by, sum, largest }, setUrl] = useQueryStates(PARSERS, { history: 'push' });
  return {
    kind,
    replace(path, other) {
      const swap = (key: string) => (key === path ? other : key);
      const swapSorted = (key: string) =>
        sortedColumn(key) === path ? key.slice(0, -path.length) + other : key;
      void setUrl({
        q: replacePath(q, path, other),
        sort: sortKeys(sort).map(swapSorted).join(','),
        by: by.map(swap),
        sum: sum.map(swap),
        largest: swap(largest),
      });
      if (choice.ids.includes(path)) choice.choose(choice.ids.map(swap));
    },
  };
}
