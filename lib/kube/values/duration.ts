const SECOND = 1000;
const MINUTE = 60 * SECOND;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;
const YEAR = 365 * DAY;

const UNITS = { ms: 1, s: SECOND, m: MINUTE, h: HOUR, d: DAY, w: 7 * DAY, y: YEAR };

type Unit = keyof typeof UNITS;

/** The longer the time, the coarser the units in which kubectl prints it. */
const PRECISIONS: [below: number, major: Unit, minor?: Unit][] = [
  [2 * MINUTE, 's'],
  [10 * MINUTE, 'm', 's'],
  [3 * HOUR, 'm'],
  [8 * HOUR, 'h', 'm'],
  [2 * DAY, 'h'],
  [8 * DAY, 'd', 'h'],
  [2 * YEAR, 'd'],
  [8 * YEAR, 'y', 'd'],
  [Infinity, 'y'],
];

/** An age as kubectl prints it. Under two seconds into the future counts as clock skew. */
export function humanDuration(milliseconds: number): string {
  const precision = PRECISIONS.find(([below]) => milliseconds < below);
  if (!precision || milliseconds <= -2 * SECOND) return '<invalid>';
  if (milliseconds < 0) return '0s';
  const [, major, minor] = precision;
  const whole = `${Math.floor(milliseconds / UNITS[major])}${major}`;
  const rest = minor ? Math.floor((milliseconds % UNITS[major]) / UNITS[minor]) : 0;
  return rest > 0 ? `${whole}${rest}${minor}` : whole;
}

const PART = /(\d+(?:\.\d+)?|\.\d+)(ms|[smhdwy])/y;

/** The milliseconds in `90s`, `1.5h` or `2d3h`; undefined for any other text, a bare number too. */
export function parseDuration(text: string): number | undefined {
  let total = 0;
  PART.lastIndex = 0;
  do {
    const match = PART.exec(text);
    if (!match) return undefined;
    total += Number(match[1]) * UNITS[match[2] as Unit];
  } while (PART.lastIndex < text.length);
  return Number.isFinite(total) ? total : undefined;
}
