const COUNT = new Intl.NumberFormat('en-US');
const RATE = new Intl.NumberFormat('en-US', { minimumFractionDigits: 1, maximumFractionDigits: 1 });
const SIZE = new Intl.NumberFormat('en-US', { maximumSignificantDigits: 3 });
const SIZE_UNITS = ['B', 'kB', 'MB', 'GB', 'TB'];

export function formatCount(count: number): string {
  return COUNT.format(count);
}

export function formatRate(rate: number): string {
  return RATE.format(rate);
}

/** `812 B`, `1.25 GB`: three digits, in powers of 1,000. */
export function formatBytes(bytes: number): string {
  const rounded = Number(bytes.toPrecision(3));
  const power = SIZE_UNITS.findLastIndex((_, index) => index === 0 || rounded >= 1000 ** index);
  return `${SIZE.format(rounded / 1000 ** power)} ${SIZE_UNITS[power]}`;
}

/** `42 µs`, `1.25 ms`. */
export function formatMilliseconds(milliseconds: number): string {
  const micros = Math.round(milliseconds * 1000);
  return micros < 1000 ? `${micros} µs` : `${SIZE.format(milliseconds)} ms`;
}

/** `1 cluster`, `1,200 clusters`. */
export function countOf(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;
}

export function includesText(text: string, search: string): boolean {
  return text.toLowerCase().includes(search.trim().toLowerCase());
}

function isToday(time: number | string): boolean {
  return new Date(time).toDateString() === new Date().toDateString();
}

/** `toLocaleString` would make a new format at each call, which takes fifty times as long. */
const timeFormats = new Map<string, Intl.DateTimeFormat>();

function formatTime(time: number | string, withDate: boolean, withSeconds: boolean): string {
  const date = new Date(time);
  if (Number.isNaN(date.getTime())) return `${date}`;
  const key = `${withDate} ${withSeconds}`;
  if (!timeFormats.has(key)) {
    const format = new Intl.DateTimeFormat('en-US', {
      ...(withDate && { month: 'short', day: 'numeric' }),
      hour: '2-digit',
      minute: '2-digit',
      hourCycle: 'h23',
      ...(withSeconds && { second: '2-digit' }),
    });
    timeFormats.set(key, format);
  }
  return timeFormats.get(key)!.format(date);
}

/** A time of day in the browser's zone, with its date unless that is today. */
export function formatClock(time: number | string, withSeconds = true): string {
  return formatTime(time, !isToday(time), withSeconds);
}

/**
 * The start always has its date. So does an end on another day, which could otherwise look earlier
 * than the start.
 */
export function formatSpan(from: string, to: string | null | undefined): string {
  const start = formatTime(from, true, true);
  if (!to) return `from ${start} to now`;
  const isSameDay = new Date(from).toDateString() === new Date(to).toDateString();
  return `from ${start} to ${formatTime(to, !isSameDay, true)}`;
}

const NAMESPACE_LETTERS = 18;

/**
 * Truncates a namespace to leave room for a name. Truncating with CSS needs a separate box, which
 * screen readers announce as a separate word.
 */
export function shortNamespace(namespace: string): string {
  return namespace.length > NAMESPACE_LETTERS
    ? `${namespace.slice(0, NAMESPACE_LETTERS)}…`
    : namespace;
}
