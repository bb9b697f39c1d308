import type { Caller } from '@/lib/access/caller';
import type { ReadingAnswers, ReadingName, ReadingRequest } from '@/lib/api/readings';
import { systemClock } from '@/lib/async/clock';
import { childController, onAbort } from '@/lib/async/lifetime';
import type { Fleet } from '@/lib/cache/fleet';

type Answer = ReadingAnswers[ReadingName];

export interface Reading<Name extends ReadingName> {
  /** How often it is worked out again while someone follows it. */
  everyMs: number;
  read(
    request: ReadingRequest<Name>,
    caller: Caller,
  ): ReadingAnswers[Name] | Promise<ReadingAnswers[Name]>;
}

export type ReadingTable = { [Name in ReadingName]: Reading<Name> };

export interface ReadingListener {
  answer(answer: Answer): void;
  /** Nothing follows. */
  failure(error: unknown): void;
}

/** A reading rests for so many times as long as it took, so a costly one cannot hog the thread. */
const REST_FACTOR = 9;
/** With a decision's 20 s, a lost right shows within 30. */
const LONGEST_REST_MS = 5000;

/** A tab reopens its stream whenever a subscription changes, and finds the others still here. */
const LINGER_MS = 2000;

interface Followed {
  listeners: Set<ReadingListener>;
  latest?: { answer: Answer; text: string };
  lastUsedAt: number;
  /** Aborting it ends the rest that it is taking. */
  resting?: AbortController;
  name: ReadingName;
}

/** Answers readings, and keeps those that are followed current. A user's equal requests share. */
export class Readings {
  private readonly followed = new Map<string, Followed>();

  constructor(
    private readonly table: ReadingTable,
    private readonly fleet: Pick<Fleet, 'wakings'>,
    private readonly signal: AbortSignal,
  ) {}

  async read<Name extends ReadingName>(
    name: Name,
    request: ReadingRequest<Name>,
    caller: Caller,
  ): Promise<ReadingAnswers[Name]> {
    return caller.permissions.whenDecided(() => this.table[name].read(request, caller));
  }

  /** What it reads has changed, so those who follow it need not wait for its next turn. */
  refresh(name: ReadingName): void {
    for (const one of this.followed.values()) if (one.name === name) one.resting?.abort();
  }

  subscribe<Name extends ReadingName>(
    name: Name,
    request: ReadingRequest<Name>,
    caller: Caller,
    listener: ReadingListener,
    signal: AbortSignal,
  ): void {
    const key = JSON.stringify([
      this.fleet.wakings,
      caller.id,
      caller.permissions.key,
      name,
      request,
    ]);
    const known = this.followed.get(key);
    const followed: Followed = known ?? { name, listeners: new Set(), lastUsedAt: Date.now() };
    followed.listeners.add(listener);
    onAbort(signal, () => {
      followed.listeners.delete(listener);
      followed.lastUsedAt = Date.now();
    });
    if (followed.latest) listener.answer(followed.latest.answer);
    if (known) return;
    this.followed.set(key, followed);
    void this.follow(key, followed, () => this.read(name, request, caller));
  }

  private async follow(key: string, one: Followed, read: () => Promise<Answer>): Promise<void> {
    const isWanted = (): boolean =>
      one.listeners.size > 0 || Date.now() - one.lastUsedAt < LINGER_MS;
    try {
      while (!this.signal.aborted && isWanted()) {
        const resting = (one.resting = childController(this.signal));
        const start = performance.now();
        const answer = await read();
        const text = JSON.stringify(answer);
        if (text !== one.latest?.text) {
          one.latest = { answer, text };
          for (const listener of one.listeners) listener.answer(answer);
        }
        const earned = Math.min((performance.now() - start) * REST_FACTOR, LONGEST_REST_MS);
        await systemClock.sleep(Math.max(this.table[one.name].everyMs, earned), resting.signal);
        resting.abort();
      }
    } catch (error) {
      one.resting?.abort();
      for (const listener of one.listeners) listener.failure(error);
    }
    this.followed.delete(key);
  }
}
