import { useEffect, useState } from 'react';

/** The value, once it has stood still for the delay. */
export function useDebounced<Value extends string | number>(value: Value, delayMs: number): Value {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), delayMs);
    return () => clearTimeout(timer);
  }, [value, delayMs]);
  return settled;
}
