import { useState } from 'react';
import { useRows } from '@/components/data/use-stream';
import type { ErrorDetail } from '@/lib/api/errors';
import type { WindowParameters } from '@/lib/api/requests';
import type { RowWindow } from '@/lib/api/window';

interface Answer {
  key?: string;
  /** The last window that arrived. It is kept after a failure. */
  window?: RowWindow;
  failure?: ErrorDetail;
}

export interface SteadyRows extends Omit<Answer, 'key'> {
  /** True if the result belongs to the current request rather than an earlier one. */
  settled: boolean;
}

/**
 * Keeps the previous window until the next arrives, so the table never goes blank. While paused,
 * each request unsubscribes after its first window.
 */
export function useSteadyRows(request: WindowParameters | null, paused: boolean): SteadyRows {
  const key = JSON.stringify(request);
  const [answer, setAnswer] = useState<Answer>({});
  const settled = answer.key === key;
  const { value, failure } = useRows(paused && settled && !answer.failure ? null : request);

  if (value && (value !== answer.window || !settled || answer.failure)) {
    setAnswer({ key, window: value });
  } else if (failure && (failure !== answer.failure || !settled)) {
    setAnswer({ key, window: answer.window, failure });
  }
  return { window: answer.window, failure: answer.failure, settled };
}
