import { useState } from 'react';
import type { TopicState } from '@/components/data/stream-reader';
import { awaitedKeys } from '@/components/fleet/key-coverage';
import type { Coverage } from '@/lib/api/coverage';
import type { ErrorDetail } from '@/lib/api/errors';

export interface Steady<Value> {
  /** The last answer that arrived. It is kept after a failure. */
  value?: Value;
  failure?: ErrorDetail;
  /** True if the result belongs to the current request rather than an earlier one. */
  settled: boolean;
}

interface Answer<Value> extends Omit<Steady<Value>, 'settled'> {
  key?: string;
  /** It was asked for during a pause, and values of its keys are still on their way. */
  isFilling?: boolean;
}

/**
 * Keeps the previous answer until the next arrives, so the view never goes blank. While paused,
 * each request unsubscribes after its first answer that has the values of all its keys.
 */
export function useSteady<Request, Value extends { coverage: Coverage }>(
  useAnswer: (request: Request | null) => TopicState<Value>,
  request: Request | null,
  paused: boolean,
): Steady<Value> {
  const key = JSON.stringify(request);
  const [answer, setAnswer] = useState<Answer<Value>>({});
  const settled = answer.key === key;
  const isFinal = settled && !answer.failure && !answer.isFilling;
  const { value, failure } = useAnswer(paused && isFinal ? null : request);

  if (value && (value !== answer.value || !settled || answer.failure)) {
    const mayFill = paused && (!settled || answer.isFilling);
    setAnswer({ key, value, isFilling: mayFill && awaitedKeys(value.coverage).length > 0 });
  } else if (failure && (failure !== answer.failure || !settled)) {
    setAnswer({ key, value: answer.value, failure });
  }
  return { value: answer.value, failure: answer.failure, settled };
}
