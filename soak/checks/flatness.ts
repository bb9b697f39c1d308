import type { Usage } from '@/soak/product/fleetglass';

interface Gauge {
  title: string;
  read(usage: Usage): number;
  /** How far the last sample may exceed the first. */
  allowance(first: number): number;
  /**
   * Compare from the second sample, since the first may be from a process that has just started.
   */
  warmsUp?: true;
}

const MB = 1e6;

const sum = ({ threads }: Usage, field: 'bytes' | 'timers'): number =>
  threads.reduce((total, thread) => total + thread[field], 0);

export const GAUGES: Gauge[] = [
  // V8 keeps compiling code long after the start, and that code is on the heap.
  {
    title: 'Heaps and buffers, MB',
    read: (usage) => sum(usage, 'bytes') / MB,
    allowance: (first) => first * 0.1,
  },
  // Checked separately, because a restarted worker could hide this thread's growth in the total.
  {
    title: 'Main thread alone, MB',
    read: ({ threads }) => threads.find(({ name }) => name === 'main')!.bytes / MB,
    allowance: (first) => first * 0.1,
  },
  // The allocator keeps some of what has been freed.
  {
    title: 'Resident, MB',
    read: (usage) => usage.residentBytes / MB,
    allowance: (first) => first * 0.25,
    warmsUp: true,
  },
  // Idle connections wait in pools, which a new process has yet to fill.
  { title: 'Sockets', read: ({ sockets }) => sockets, allowance: () => 10, warmsUp: true },
  { title: 'Timers', read: (usage) => sum(usage, 'timers'), allowance: () => 15 },
  // The thread for slow rules is started and stopped on demand.
  { title: 'Threads', read: ({ threads }) => threads.length, allowance: () => 1 },
];

/** Lists the gauges that grew too much between the first and the last sample of one process. */
export function growthIn(samples: Usage[]): string[] {
  const first = samples[0];
  const last = samples.at(-1);
  if (!first || !last || first === last) return ['there are too few samples to show a trend'];
  return GAUGES.flatMap(({ title, read, allowance, warmsUp }) => {
    const from = read(warmsUp && samples.length > 2 ? samples[1]! : first);
    const to = read(last);
    return to - from > allowance(from) ? `${title}: from ${from.toFixed()} to ${to.toFixed()}` : [];
  });
}
