import { useMemo, useState } from 'react';
import { awaitedKeys, comesFrom } from '@/components/fleet/key-coverage';
import type { TableKind } from '@/components/query/keys';
import { keysIn } from '@/components/query/terms';
import {
  FIXED_COLUMNS,
  fittingWidth,
  headingOf,
  type TableColumn,
} from '@/components/table/columns';
import { sortedColumn, sortKeys } from '@/components/table/sorting';
import { DEFAULT_COLUMNS } from '@/components/views/use-saved-views';
import { optionalColumnsOf, SAMPLED, usageColumnsOf } from '@/lib/api/values/keys';
import type { Column, RowWindow } from '@/lib/api/window';
import { isPath } from '@/lib/formats/keys';
import type { KindDefaults } from './kind-defaults';
import type { ColumnChoice } from './use-column-choice';

interface ColumnLayout {
  available: Column[];
  shown: TableColumn[];
  /** One for each shown column. */
  widths: number[];
  /** Some row of this kind has been seen to have a health. */
  hasHealth: boolean;
}

/** Columns grow to fit their content and never shrink, so the layout soon settles. */
function useFittedWidths(columns: Column[], window: RowWindow | undefined) {
  const [fitted, setFitted] = useState<ReadonlyMap<string, number>>(new Map());
  const rows = window?.rows;
  const needed = useMemo(
    () => columns.map((column) => [column.id, fittingWidth(column, rows ?? [])] as const),
    [columns, rows],
  );
  const grown = needed.filter(([id, width]) => width > (fitted.get(id) ?? 0));
  if (grown.length > 0) setFitted(new Map([...fitted, ...grown]));
  return fitted;
}

interface Options {
  kind: TableKind;
  defaults: KindDefaults;
  window: RowWindow | undefined;
  request: { q: string; sort: string };
  choice: ColumnChoice;
}

function isUsage(id: string, kind: string): boolean {
  return usageColumnsOf(kind).some((column) => column.id === id);
}

/** Field paths and usage stand before the age and the wide columns, where a laptop's screen shows them. */
function inOrder(columns: Column[], kind: string): Column[] {
  const early = [
    ...columns.filter(({ id }) => isPath(id)),
    ...columns.filter(({ id }) => isUsage(id, kind)),
  ];
  const others = columns.filter((column) => !early.includes(column));
  const place = others.findIndex(({ id }) => id === 'age');
  return others.toSpliced(place < 0 ? others.length : place, 0, ...early);
}

export function useColumnLayout(options: Options): ColumnLayout {
  const {
    kind: { id: kind, namespaced },
    defaults,
    window,
    request: { q, sort },
  } = options;
  const { ids, widths: chosenWidths } = options.choice;
  const [hasHealth, setHasHealth] = useState(false);
  if (!hasHealth && Object.keys(window?.facets.health ?? {}).length > 0) setHasHealth(true);

  const own = window?.columns;
  const available = useMemo(() => {
    const fixed = FIXED_COLUMNS.filter(({ id }) => id !== 'namespace' || namespaced);
    return [...fixed, ...inOrder(own ?? [], kind)];
  }, [own, namespaced, kind]);

  const chosen = useMemo(() => {
    const named = available.filter(({ id }) => ids.includes(id));
    if (named.length > 0 && !ids.includes(DEFAULT_COLUMNS)) return named;
    const optional = optionalColumnsOf(kind).map(({ id }) => id);
    const asked = [...sortKeys(sort).map(sortedColumn), ...keysIn(q)];
    function isDefault({ id, wide, unit }: Column): boolean {
      if (defaults.show.includes(id)) return true;
      // An amount is shown when the rows are filtered or sorted by it.
      if (unit || optional.includes(id)) return asked.includes(id);
      return !wide && !defaults.hide.includes(id) && (id !== 'health' || hasHealth);
    }
    return available.filter((column) => named.includes(column) || isDefault(column));
  }, [available, ids, kind, defaults, hasHealth, q, sort]);

  const awaited = JSON.stringify(awaitedKeys(window?.coverage).map(({ key }) => key));
  const shown = useMemo(
    () =>
      chosen.map((column) => ({
        ...column,
        heading: headingOf(column, chosen),
        isUsage: column.id !== SAMPLED && isUsage(column.id, kind),
        isPending: (JSON.parse(awaited) as string[]).some((key) => comesFrom(key, column.id)),
      })),
    [chosen, kind, awaited],
  );

  const fitted = useFittedWidths(shown, window);
  const widths = useMemo(() => {
    const chosen = new Map(Object.entries(chosenWidths));
    return shown.map(({ id }) => chosen.get(id) ?? fitted.get(id) ?? 0);
  }, [shown, chosenWidths, fitted]);
  return { available, shown, widths, hasHealth };
}
