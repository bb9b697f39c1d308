import { GAUGES, growthIn } from './checks/flatness';
import { FAULT_NAMES } from './faults';
import type { Outcome } from './round';
import type { Result, Sample } from './soak';

const MARK_WITHIN_MS = 45_000;

const seconds = (milliseconds: number | undefined): string =>
  milliseconds === undefined ? '' : `${(milliseconds / 1000).toFixed(1)} s`;

/** Runs the checks that need the whole run. Any other check ends the run as soon as it fails. */
export function problemsIn({ outcomes, samples }: Result): string[] {
  const late = outcomes
    .filter(({ markedMs = 0 }) => markedMs > MARK_WITHIN_MS)
    .map(
      ({ name, cluster, markedMs }) => `${name}: ${cluster} was marked after ${seconds(markedMs)}`,
    );
  return [...late, ...growthIn(samples)];
}

export function describe(event: Outcome | Sample): string {
  if ('threads' in event) {
    const gauges = GAUGES.map(({ title, read }) => `${title} ${read(event).toFixed()}`);
    const threads = event.threads.map(({ name, bytes }) => `${name} ${(bytes / 1e6).toFixed(1)}`);
    return `After ${event.faults} faults: ${gauges.join('; ')} (MB: ${threads.join(', ')})`;
  }
  const { name, cluster, markedMs, recoveredMs } = event;
  const marked = markedMs === undefined ? '' : `marked in ${seconds(markedMs)}, `;
  return `${name}${cluster ? ` on ${cluster}` : ''}: ${marked}equal in ${seconds(recoveredMs)}`;
}

function table(head: string[], rows: unknown[][]): string {
  const lines = [head, head.map(() => '---'), ...rows];
  return lines.map((cells) => `| ${cells.join(' | ')} |\n`).join('');
}

export function toMarkdown({ outcomes, samples }: Result): string {
  const faults = FAULT_NAMES.flatMap((name) => {
    const own = outcomes.filter((outcome) => outcome.name === name);
    const ascending = (values: number[]): number[] => values.toSorted((a, b) => a - b);
    const marked = ascending(own.flatMap(({ markedMs }) => markedMs ?? []));
    const recovered = ascending(own.map(({ recoveredMs }) => recoveredMs));
    const times = [marked.at(-1), recovered[Math.floor(own.length / 2)], recovered.at(-1)];
    return own.length > 0 ? [[`\`${name}\``, own.length, ...times.map(seconds)]] : [];
  });
  return [
    table(['Fault', 'Times', 'Marked, slowest', 'Equal, median', 'Equal, slowest'], faults),
    table(
      ['After faults', ...samples.map(({ faults }) => `${faults}`)],
      GAUGES.map(({ title, read }) => [title, ...samples.map((one) => read(one).toFixed())]),
    ),
  ].join('\n');
}
