import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '@/lib/api/errors';

/** Room for the longest silence of a watch (84 s), the longest back-off (30 s) and a list. */
const TIMEOUT_MS = 150_000;

const FIRST_DELAY_MS = 50;
const LONGEST_DELAY_MS = 400;

/** What is still wrong. A falsy value means that the check passes. */
export type Problem = string | false | undefined;

/**
 * Waits until `check` reports no problem and does not throw. At the deadline, it throws the last
 * problem.
 */
export async function until(
  check: () => Problem | Promise<Problem>,
  timeoutMs = TIMEOUT_MS,
): Promise<void> {
  const deadline = performance.now() + timeoutMs;
  for (let delayMs = FIRST_DELAY_MS; ; delayMs = Math.min(delayMs * 1.3, LONGEST_DELAY_MS)) {
    const problem = await Promise.resolve().then(check).catch(messageOf);
    if (!problem) return;
    if (performance.now() > deadline) throw new Error(`after ${timeoutMs / 1000} s, ${problem}`);
    await sleep(delayMs);
  }
}
