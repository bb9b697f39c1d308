import { missesTarget, type Measured, type Scenario } from './targets';

export const megabytes = (bytes: number): string =>
  `${Math.round(bytes / 1e6).toLocaleString('en')} MB`;
export const milliseconds = (value: number): string => `${value.toFixed(value < 10 ? 1 : 0)} ms`;
export const seconds = (value: number): string => `${value.toFixed(1)} s`;

/** Writes one figure of one scenario. One that misses its target is printed bold. */
export type Note = (row: string, figure: string, measured?: Measured) => void;

const firstNumberOf = (figure: string): number =>
  parseFloat(/[0-9][0-9,.]*/.exec(figure)?.[0].replaceAll(',', '') ?? '0');

/** For each row, the figure of the run whose first number is the median. */
function mediansOf(runs: Map<string, string>[]): Map<string, string> {
  return new Map(
    [...runs[0]!.keys()].map((row) => {
      const figures = runs.flatMap((run) => run.get(row) ?? []);
      figures.sort((a, b) => firstNumberOf(a) - firstNumberOf(b));
      return [row, figures[figures.length >> 1]!];
    }),
  );
}

/**
 * Collects figures in a table with a column for each scenario, and prints each as it is measured.
 */
export class Report {
  private readonly columns = new Map<string, Map<string, string>[]>();

  /** Each call with the same title begins another run of that column. */
  column(title: string, scenario: Scenario = 0): Note {
    const figures = new Map<string, string>();
    this.columns.set(title, [...(this.columns.get(title) ?? []), figures]);
    return (row, plain, measured = {}) => {
      const figure = missesTarget(scenario, measured) ? `**${plain}**` : plain;
      figures.set(row, figure);
      console.error(`${title}: ${row}: ${figure}`);
    };
  }

  toMarkdown(): string {
    const columns = [...this.columns.values()].map(mediansOf);
    const rows = [...new Set(columns.flatMap((figures) => [...figures.keys()]))];
    const lines = [
      ['', ...this.columns.keys()],
      ['---', ...columns.map(() => '---')],
      ...rows.map((row) => [row, ...columns.map((figures) => figures.get(row) ?? '')]),
    ];
    return rows.length > 0 ? lines.map((cells) => `| ${cells.join(' | ')} |\n`).join('') : '';
  }
}
