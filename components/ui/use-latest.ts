import { useState } from 'react';
import type { Feed } from '@/components/data/stream-reader';

/** The feed's value, or while a changed request waits for its answer the one before, so nothing blinks. */
export function useLatest<Value>({ value }: Feed<Value>): Value | undefined {
  const [latest, setLatest] = useState(value);
  if (value && value !== latest) setLatest(value);
  return value ?? latest;
}
