import type { Unit } from '@/lib/api/window';

const PLAIN = new Intl.NumberFormat('en-US', { maximumFractionDigits: 2 });
const BINARY = ['', 'Ki', 'Mi', 'Gi', 'Ti', 'Pi'];

/** Three digits, or all of those before the point. */
function short(value: number): string {
  return PLAIN.format(Math.abs(value) >= 100 ? Math.round(value) : Number(value.toPrecision(3)));
}

/** An amount as Kubernetes writes it: `250m` or `1.2` cores, `512Mi`, `93%`. */
export function formatAmount(value: number, unit: Unit | undefined): string {
  if (unit === undefined) return PLAIN.format(value);
  if (unit === 'percent') return value > 0 && value < 0.5 ? '<1%' : `${short(Math.round(value))}%`;
  if (unit === 'cores') {
    // kubectl top rounds up too, so that a little is never shown as nothing.
    const millicores = Math.ceil(Math.round(value * 1e9) / 1e6);
    return millicores > 0 && millicores < 1000 ? `${millicores}m` : short(value);
  }
  const power = BINARY.findLastIndex((_, at) => at === 0 || value >= 1023.5 * 1024 ** (at - 1));
  return short(value / 1024 ** power) + BINARY[power];
}
