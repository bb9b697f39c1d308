import type { Usage } from '@/soak/product/subject';

interface Gauge {
  title: string;
  read(usage: Usage): number;
  /** How much it may end above where it began. */
  allowance(first: number): number;
  /** It begins at the second sample, since the first may be of a process that has just started. */
  warmsUp?: true;
}

const MB = 1e6;

const sum = ({ threads }: Usage, field: 'bytes' | 'timers'): number =>
  threads.reduce((total, thread) => total + thread[field], 0);

export const GAUGES: Gauge[] = [
  // Code goes on being compiled long after the start, and lies on the heap.
  {
    title: 'Heaps and buffers, MB',
    read: (usage) => sum(usage, 'bytes') / MB,
    allowance: (first) => first * 0.1,
  },
  // In the sum, a worker that was replaced could make up for this one's growth.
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
  // The thread for slow rules comes and goes.
  { title: 'Threads', read: ({ threads }) => threads.length, allowance: () => 1 },
];

/** What has grown between the first and the last sample of one process. */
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
