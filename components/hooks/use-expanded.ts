import { parseAsNativeArrayOf, parseAsString, useQueryState } from 'nuqs';
import { useCallback } from 'react';

const OPEN = parseAsNativeArrayOf(parseAsString).withOptions({ history: 'push' });

/** The ids of the expanded rows, kept in the URL, and a stable function that toggles one. */
export function useExpanded(): [string[], (id: string) => void] {
  const [open, setOpen] = useQueryState('open', OPEN);
  const toggle = useCallback(
    (id: string) =>
      void setOpen((ids) => (ids.includes(id) ? ids.filter((one) => one !== id) : [...ids, id])),
    [setOpen],
  );
  return [open, toggle];
}
