import { missesTarget, type Measured } from './targets';

export const megabytes = (bytes: number): string =>
  `${Math.round(bytes / 1e6).toLocaleString('en')} MB`;
export const milliseconds = (value: number): string => `${value.toFixed(value < 10 ? 1 : 0)} ms`;
export const seconds = (value: number): string => `${value.toFixed(1)} s`;

/** Writes one figure of one scenario. One that misses its target is printed bold. */
export type Note = (row: string, figure: string, measured?: Measured) => void;

/**
 * Collects figures in a table with a column for each scenario, and prints each as it is measured.
 */
export class Report {
  private readonly columns = new Map<string, Map<string, string>>();

  column(title: string, pods = 0): Note {
    const figures = new Map<string, string>();
    this.columns.set(title, figures);
    return (row, plain, measured = {}) => {
      const figure = missesTarget(pods, measured) ? `**${plain}**` : plain;
      figures.set(row, figure);
      console.error(`${title}: ${row}: ${figure}`);
    };
  }

  toMarkdown(): string {
    const columns = [...this.columns.values()];
    const rows = [...new Set(columns.flatMap((figures) => [...figures.keys()]))];
    const lines = [
      ['', ...this.columns.keys()],
      ['---', ...columns.map(() => '---')],
      ...rows.map((row) => [row, ...columns.map((figures) => figures.get(row) ?? '')]),
    ];
    return rows.length > 0 ? lines.map((cells) => `| ${cells.join(' | ')} |\n`).join('') : '';
  }
}
