const STEP = /\.(?:\\[^]?|[^\\.[])*|\[(?:"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[^\]])*\]?/g;

/** The steps of a field path as they are written, such as `.ports` and `[*]`. The last may be unfinished. */
export function stepsOf(path: string): string[] {
  return path.match(STEP) ?? [];
}
