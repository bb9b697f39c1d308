import { useState } from 'react';
import type { TopicState } from '@/components/data/stream-reader';

/**
 * Returns the topic's value, or the previous one while a changed request is loading, so that
 * nothing flickers.
 */
export function useLatest<Value>({ value }: TopicState<Value>): Value | undefined {
  const [latest, setLatest] = useState(value);
  if (value && value !== latest) setLatest(value);
  return value ?? latest;
}
