import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '@/lib/api/errors';

/** Room for the longest silence of a watch (84 s), the longest back-off (30 s) and a list. */
const TIMEOUT_MS = 150_000;

const FIRST_LOOK_MS = 50;
const SLOWEST_LOOK_MS = 400;

/** What is still wrong, or nothing. */
export type Objection = string | false | undefined;

/** Waits until `look` neither objects nor throws. At the deadline it throws the last objection. */
export async function until(
  look: () => Objection | Promise<Objection>,
  timeoutMs = TIMEOUT_MS,
): Promise<void> {
  const deadline = performance.now() + timeoutMs;
  for (let restMs = FIRST_LOOK_MS; ; restMs = Math.min(restMs * 1.3, SLOWEST_LOOK_MS)) {
    const objection = await Promise.resolve().then(look).catch(messageOf);
    if (!objection) return;
    if (performance.now() > deadline) throw new Error(`after ${timeoutMs / 1000} s, ${objection}`);
    await sleep(restMs);
  }
}
