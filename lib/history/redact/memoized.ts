import { LRUCache } from 'lru-cache';

const MOST_TEXTS = 4096;
const MOST_CHARACTERS = 1024 * 1024;

/**
 * Remembers the results of a pure function for the texts that it last saw. The pods of a workload,
 * and the workloads of a fleet, repeat the same names, settings and messages.
 */
export function memoized<Result>(compute: (text: string) => Result): (text: string) => Result {
  const known = new LRUCache<string, { result: Result }>({
    max: MOST_TEXTS,
    maxSize: MOST_CHARACTERS,
    sizeCalculation: (_, text) => text.length + 1,
  });
  return (text) => {
    const found = known.get(text);
    if (found) return found.result;
    // A slice of a string would keep all of that string alive.
    const own = structuredClone(text);
    const result = compute(own);
    known.set(own, { result });
    return result;
  };
}
