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

/** The lines of a diff that add or remove something. */
export function changedLines(text: string): string[] {
  return text.split('\n').filter(isChanged);
}

/** One diff for two that have the same changed lines. It keeps only the context that both have. */
export function withCommonContext(first: string, second: string): string {
  if (first === second) return first;
  const changed = changedLines(first);
  const others = contextsOf(second);
  const lines = contextsOf(first).flatMap((context, at) => [
    ...signedLines(context, others[at]!).map((line) => (isChanged(line) ? GAP : line.slice(1))),
    ...changed.slice(at, at + 1),
  ]);
  const shown = lines.filter((line, at) => line !== GAP || (at > 0 && lines[at - 1] !== GAP));
  if (shown.at(-1) === GAP) shown.pop();
  return shown.join('\n');
}

function isChanged(line: string): boolean {
  return line.startsWith('+') || line.startsWith('-');
}

/** The lines before each changed line, and those after the last. */
function contextsOf(text: string): string[][] {
  const contexts: string[][] = [[]];
  for (const line of text.split('\n')) {
    if (isChanged(line)) contexts.push([]);
    else contexts.at(-1)!.push(line);
  }
  return contexts;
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
