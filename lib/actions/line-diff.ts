import { diff } from '@codemirror/merge';

const CONTEXT_LINES = 2;
const GAP = '@@';

/** Past this much work the library gives a coarser diff, which is still a correct one. */
const SCAN_LIMIT = 2000;

/** Each distinct line becomes one UTF-16 unit, and those from here on are surrogates. */
const MOST_DISTINCT_LINES = 0xd800;

const indentOf = (line: string): number => line.search(/[^ ]|$/);

/**
 * A diff of two YAML texts, in which a line begins with `+`, `-` or a space. Beside the lines
 * around a change it keeps the keys above it, so that each change can be placed.
 */
export function lineDiff(before: string, after: string): string {
  const lines = signedLines(linesOf(before), linesOf(after));
  const near = lines.map(() => false);
  const above = new Set<number>();
  /** The keys and list items that enclose the present line. */
  const parents: { at: number; depth: number }[] = [];
  lines.forEach((line, at) => {
    const text = line.slice(1);
    // The items of a list are not indented below their key.
    const depth = indentOf(text) + (/^ *- /.test(text) ? 1 : 0);
    if (text) {
      while ((parents.at(-1)?.depth ?? -1) >= depth) parents.pop();
      parents.push({ at, depth });
    }
    if (line.startsWith(' ')) return;
    near.fill(true, Math.max(0, at - CONTEXT_LINES), at + CONTEXT_LINES + 1);
    for (const parent of parents) above.add(parent.at);
  });
  const shown: string[] = [];
  let last = -1;
  lines.forEach((line, at) => {
    if (!near[at] && !above.has(at)) return;
    // A run of keys reads as a path, and needs no mark for what lies between them.
    const isPath = !near[at] && !near[last];
    if (last >= 0 && at > last + 1 && !isPath) shown.push(GAP);
    shown.push(line);
    last = at;
  });
  return shown.join('\n');
}

function linesOf(text: string): string[] {
  return text ? text.replace(/\n$/, '').split('\n') : [];
}

function signedLines(before: string[], after: string[]): string[] {
  const codes = new Map([...new Set([...before, ...after])].map((line, code) => [line, code]));
  const encoded = (lines: string[]): string =>
    lines.map((line) => String.fromCharCode(codes.get(line)!)).join('');
  const changes =
    codes.size > MOST_DISTINCT_LINES
      ? [{ fromA: 0, toA: before.length, fromB: 0, toB: after.length }]
      : diff(encoded(before), encoded(after), { scanLimit: SCAN_LIMIT });
  const signed = (sign: string, lines: string[]): string[] => lines.map((line) => sign + line);
  return [
    ...changes.flatMap(({ fromA, toA, fromB, toB }, index) => [
      ...signed(' ', before.slice(changes[index - 1]?.toA ?? 0, fromA)),
      ...signed('-', before.slice(fromA, toA)),
      ...signed('+', after.slice(fromB, toB)),
    ]),
    ...signed(' ', before.slice(changes.at(-1)?.toA ?? 0)),
  ];
}
