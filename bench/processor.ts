import { readFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';

const SETTLE_MS = 10_000;
const SAMPLE_MS = 30_000;

/** The sum of `utime` and `stime`, which count hundredths of a second. See proc_pid_stat(5). */
export function processorMs(pid: number): number {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1)!.split(' ');
  return (Number(fields[11]) + Number(fields[12])) * 10;
}

/** The percentage of one core that a process takes, once it has settled. It needs Linux. */
export async function percentOfCore(pid: number): Promise<number> {
  await setTimeout(SETTLE_MS);
  const before = processorMs(pid);
  await setTimeout(SAMPLE_MS);
  return (100 * (processorMs(pid) - before)) / SAMPLE_MS;
}
