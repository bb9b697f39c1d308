import { parseAsString, useQueryState } from 'nuqs';
import { useCallback, useEffect, useMemo } from 'react';
import { readStrings, useStored } from '@/components/data/use-stored';
import { isFieldColumn, type TableKind } from '@/components/query/keys';
import { clampWidth } from '@/components/table/columns';
import { DEFAULT_COLUMNS } from '@/components/views/use-saved-views';
import { LIMITS } from '@/lib/api/limits';
import { LABEL_COLUMN_PREFIX } from '@/lib/api/window';
import { isPath, splitKeys } from '@/lib/formats/keys';
import { isRecord } from '@/lib/kube/object';
import { labelKeyProblem } from '@/lib/kube/selectors/label-selector';

export interface ColumnChoice {
  /** The ids of the chosen columns. `DEFAULT_COLUMNS` among them stands for the kind's defaults. */
  ids: string[];
  choose: (ids: string[]) => void;
  /** The widths that the user has set. */
  widths: Record<string, number>;
  resize: (id: string, width: number | null) => void;
  reset: () => void;
}

function readWidths(stored: unknown): Record<string, number> {
  const entries = Object.entries(isRecord(stored) ? stored : {});
  return Object.fromEntries(
    entries.flatMap(([id, width]) => (typeof width === 'number' ? [[id, clampWidth(width)]] : [])),
  );
}

/** The valid label keys among column ids. */
export function labelKeysOf(ids: string[]): string[] {
  const keys = ids
    .filter((id) => id.startsWith(LABEL_COLUMN_PREFIX))
    .map((id) => id.slice(LABEL_COLUMN_PREFIX.length))
    .filter((key) => !labelKeyProblem(key));
  return [...new Set(keys)].slice(0, LIMITS.labelColumns);
}

/** The column ids that go into `fieldColumns`. */
export function fieldColumnsOf(kind: TableKind, ids: string[]): string[] {
  const keys = [...new Set(ids)].filter((id) => isFieldColumn(kind, id));
  return [
    ...keys.filter((id) => !isPath(id)).slice(0, LIMITS.labelColumns),
    ...keys.filter(isPath).slice(0, LIMITS.pathsPerRequest),
  ];
}

/** Columns in the URL override the stored ones, so a shared link shows what its sender saw. */
export function useColumnChoice(kind: string): ColumnChoice {
  const [inUrl, setInUrl] = useQueryState('columns', parseAsString);
  const [remembered, remember] = useStored(`columns:${kind}`, readStrings);
  const [widths, storeWidths] = useStored(`widths:${kind}`, readWidths);
  const text = inUrl || remembered?.join(',');

  useEffect(() => {
    if (text && !inUrl) void setInUrl(text);
  }, [text, inUrl, setInUrl]);

  const resize = useCallback(
    (id: string, width: number | null) => storeWidths(readWidths({ ...widths, [id]: width })),
    [widths, storeWidths],
  );
  return {
    ids: useMemo(() => splitKeys(text || DEFAULT_COLUMNS), [text]),
    choose(ids) {
      if (ids.length === 0) return;
      remember(ids);
      void setInUrl(ids.join(','));
    },
    widths,
    resize,
    reset() {
      remember(null);
      storeWidths({});
      void setInUrl(null);
    },
  };
}
