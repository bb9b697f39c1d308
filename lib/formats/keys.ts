/** Quotes protect a bracket only within brackets, and a backslash protects anything. */
const PATH =
  /\.(?:\\[^]|\[(?:"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\[[^\]]*\]|[^\]["'])*\]|[^\s\\[":<>=!,])*/y;

export function isPath(key: string): boolean {
  return key.startsWith('.');
}

/** The field path that begins at this position. It ends at a space, a comma or an operator outside brackets. */
export function pathAt(text: string, position: number): string | undefined {
  PATH.lastIndex = position;
  return PATH.exec(text)?.[0];
}

/** The items of a parameter that is a list with commas. A comma within a field path is the path's own. */
export function splitKeys(text: string): string[] {
  const items: string[] = [];
  for (let start = 0; start < text.length;) {
    const keyStart = start + /^\s*-?/.exec(text.slice(start))![0].length;
    const comma = text.indexOf(',', keyStart + (pathAt(text, keyStart)?.length ?? 0));
    const end = comma < 0 ? text.length : comma;
    items.push(text.slice(start, end).trim());
    start = end + 1;
  }
  return items.filter(Boolean);
}

/** The path to a field. A number or `*` in a list of its own is a subscript, as in `['ports', ['*'], 'name']`. */
export function writePath(steps: (string | [number | '*'])[]): string {
  const write = (step: (typeof steps)[number]): string =>
    typeof step === 'string'
      ? `.${step.replace(/[\s\\.,[\]$@{}":<>=!*]/g, '\\$&')}`
      : `[${step[0]}]`;
  return steps.map(write).join('');
}
