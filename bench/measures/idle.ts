import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import type { Note } from '@/bench/report';
import type { Fleetglass } from '@/bench/fleetglass';

const SETTLE_MS = 10_000;
const SAMPLE_MS = 30_000;

/** What some open tabs subscribe to. */
const SUBSCRIPTIONS = [
  { topic: 'fleet' },
  { topic: 'views' },
  { topic: 'overview' },
  { topic: 'rows', request: { kind: 'pods' } },
  { topic: 'search', request: { q: 'web' } },
  { topic: 'changes' },
  { topic: 'releases' },
];

/** The processor time that the command takes while nothing changes in the fleet. It needs Linux. */
export async function measureIdle(fleetglass: Fleetglass, note: Note): Promise<void> {
  note('Idle CPU, without viewers', await shareOfCore(fleetglass));
  const tabs = new AbortController();
  const body = JSON.stringify({ subscriptions: SUBSCRIPTIONS });
  const stream = await fleetglass.fetch('/api/stream', {
    method: 'POST',
    body,
    signal: tabs.signal,
  });
  assert.equal(stream.status, 200);
  const read = stream.body!.pipeTo(new WritableStream()).catch(() => undefined);
  note('… with five pages open', await shareOfCore(fleetglass));
  tabs.abort();
  await read;
}

async function shareOfCore({ process: { pid } }: Fleetglass): Promise<string> {
  await setTimeout(SETTLE_MS);
  const before = processorMs(pid!);
  await setTimeout(SAMPLE_MS);
  return `${((100 * (processorMs(pid!) - before)) / SAMPLE_MS).toFixed(1)}% of a core`;
}

/** The sum of `utime` and `stime`, which count hundredths of a second. See proc_pid_stat(5). */
function processorMs(pid: number): number {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1)!.split(' ');
  return (Number(fields[11]) + Number(fields[12])) * 10;
}
