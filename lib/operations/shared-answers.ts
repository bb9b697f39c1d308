import { LRUCache } from 'lru-cache';
import type { Caller } from '@/lib/access/caller';
import type { Clock } from '@/lib/async/clock';

/** An answer is of use only to requests that were already waiting, and these are soon served. */
const MOST_KEPT = 64;
const MOST_CHARACTERS = 8_000_000;

export interface ReadRequest {
  operation: string;
  input: unknown;
  caller: Caller;
  /** By the clock's `elapsed`. */
  arrivedAt: number;
}

/**
 * Lets a user's equal requests that wait together share one answer. A request gets only an answer
 * that was begun after it arrived, so sharing never makes one older than it could be anyway.
 */
export class SharedAnswers {
  private readonly answers = new LRUCache<string, { begunAt: number; json: Promise<string> }>({
    max: MOST_KEPT,
    maxSize: MOST_CHARACTERS,
  });

  constructor(private readonly clock: Clock) {}

  json(
    { operation, input, caller, arrivedAt }: ReadRequest,
    read: () => Promise<unknown>,
  ): Promise<string> {
    const key = JSON.stringify([operation, input, caller.id, caller.permissions.key]);
    const known = this.answers.get(key);
    if (known && known.begunAt > arrivedAt) return known.json;
    const begunAt = this.clock.elapsed();
    const json = read().then((answer) => {
      const text = JSON.stringify(answer);
      if (this.answers.peek(key)?.json === json)
        this.answers.set(key, { begunAt, json }, { size: text.length });
      return text;
    });
    this.answers.set(key, { begunAt, json }, { size: 1 });
    return json;
  }
}
