import { useMemo, useState } from 'react';
import { FIXED_COLUMNS, fittingWidth } from '@/components/table/columns';
import type { Column, RowWindow } from '@/lib/api/window';
import { defaultsOf } from './kind-defaults';
import type { ColumnChoice } from './use-column-choice';

interface ColumnLayout {
  available: Column[];
  shown: Column[];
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

export function useColumnLayout(
  kind: string,
  namespaced: boolean,
  window: RowWindow | undefined,
  { ids, widths: chosenWidths }: ColumnChoice,
): ColumnLayout {
  const [hasHealth, setHasHealth] = useState(false);
  if (!hasHealth && Object.keys(window?.facets.health ?? {}).length > 0) setHasHealth(true);

  const own = window?.columns;
  const available = useMemo(() => {
    const fixed = FIXED_COLUMNS.filter(({ id }) => id !== 'namespace' || namespaced);
    return [...fixed, ...(own ?? [])];
  }, [own, namespaced]);

  const shown = useMemo(() => {
    const chosen = available.filter(({ id }) => ids?.includes(id));
    if (chosen.length > 0) return chosen;
    const { show, hide } = defaultsOf(kind);
    return available
      .filter(({ id, wide }) => (wide ? show.includes(id) : !hide.includes(id)))
      .filter(({ id }) => id !== 'health' || hasHealth);
  }, [available, ids, kind, hasHealth]);

  const fitted = useFittedWidths(shown, window);
  const widths = useMemo(() => {
    const chosen = new Map(Object.entries(chosenWidths));
    return shown.map(({ id }) => chosen.get(id) ?? fitted.get(id) ?? 0);
  }, [shown, chosenWidths, fitted]);
  return { available, shown, widths, hasHealth };
}
