/** How gopher-lua prints numbers and times, which is Go's way and not C's. */

export function formatNumber(value: number): string {
  if (Number.isNaN(value)) return 'NaN';
  if (!Number.isFinite(value)) return value > 0 ? '+Inf' : '-Inf';
  if (Number.isInteger(value) && Math.abs(value) < 2 ** 63) return BigInt(value).toString();
  const [digits, exponent] = value.toExponential().split('e');
  const power = Number(exponent);
  if (power >= -4 && power < 6) return String(value);
  return `${digits}e${power < 0 ? '-' : '+'}${twoDigits(Math.abs(power))}`;
}

/** `os.time`: in local time, and a field that is no number counts as absent. */
export function osTime(fields?: Record<string, unknown>): number {
  if (!fields) return Math.floor(Date.now() / 1000);
  const field = (name: string, otherwise: number): number =>
    typeof fields[name] === 'number' ? Math.trunc(fields[name]) : otherwise;
  const date = new Date(0);
  date.setFullYear(field('year', -1), field('month', -1) - 1, field('day', -1));
  date.setHours(field('hour', 12), field('min', 0), field('sec', 0), 0);
  return date.getTime() / 1000;
}

/** `os.date`. As upstream, `!` asks for UTC only when no time is given. */
export function osDate(format = '%c', seconds?: number): string | Record<string, unknown> {
  const time = new Date(seconds === undefined ? Date.now() : Math.trunc(seconds) * 1000);
  const isUtc = format.startsWith('!') && seconds === undefined;
  const offset = isUtc ? 0 : -time.getTimezoneOffset();
  // Its UTC fields are the wall clock's.
  const clock = new Date(time.getTime() + offset * 60_000);
  const year = clock.getUTCFullYear();
  const month = clock.getUTCMonth() + 1;
  const day = clock.getUTCDate();
  const hour = clock.getUTCHours();
  const min = clock.getUTCMinutes();
  const sec = clock.getUTCSeconds();
  const pattern = format.replace(/^!+/, '');
  if (pattern.startsWith('*t')) {
    return { year, month, day, hour, min, sec, wday: clock.getUTCDay() + 1, yday: 0, isdst: false };
  }

  const named = (options: Intl.DateTimeFormatOptions): string =>
    clock.toLocaleDateString('en-US', { ...options, timeZone: 'UTC' });
  const expand = (text: string): string =>
    text.replace(/%([^])/g, (whole, letter: string) => directives[letter]?.() ?? whole);
  const directives: Record<string, () => string> = {
    '%': () => '%',
    // Upstream's layouts for these two have mistakes, which are kept.
    a: () => 'mon',
    x: () => expand('%H/%M/%S'),
    A: () => named({ weekday: 'long' }),
    b: () => named({ month: 'short' }),
    B: () => named({ month: 'long' }),
    c: () => expand('%d %b %y %H:%M %Z'),
    d: () => twoDigits(day),
    F: () => expand('%Y-%m-%d'),
    H: () => twoDigits(hour),
    I: () => twoDigits(hour % 12 || 12),
    m: () => twoDigits(month),
    M: () => twoDigits(min),
    p: () => (hour < 12 ? 'AM' : 'PM'),
    P: () => (hour < 12 ? 'am' : 'pm'),
    S: () => twoDigits(sec),
    w: () => String(clock.getUTCDay()),
    X: () => expand('%H:%M:%S'),
    y: () => twoDigits(year % 100),
    Y: () => String(year),
    z: () => {
      const minutes = Math.abs(offset);
      return (
        (offset < 0 ? '-' : '+') + twoDigits(Math.floor(minutes / 60)) + twoDigits(minutes % 60)
      );
    },
    Z: () => (offset === 0 ? 'UTC' : expand('%z')),
  };
  return expand(pattern);
}

function twoDigits(value: number): string {
  return String(value).padStart(2, '0');
}
