import { useRows } from '@/components/data/use-stream';
import type { WindowParameters } from '@/lib/api/requests';
import type { RowWindow } from '@/lib/api/window';
import { type Steady, useSteady } from './use-steady';

export interface SteadyRows extends Omit<Steady<RowWindow>, 'value'> {
  window?: RowWindow;
}

export function useSteadyRows(request: WindowParameters | null, paused: boolean): SteadyRows {
  const { value: window, ...rest } = useSteady(useRows, request, paused);
  return { window, ...rest };
}
