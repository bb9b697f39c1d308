/**
 * The sequences of ECMA-48: colours and cursor movements, strings such as titles and links, and the
 * short ones that choose a character set, as `tput sgr0` writes. The last may be cut off.
 */
const ESCAPE_SEQUENCE =
  /\x1b\[[0-?]*[ -/]*(?:[@-~]|$)|\x1b[\]PX^_][^\x07\x1b]*(?:\x07|\x1b\\|$)|\x1b[ -/]*(?:[0-~]|$)|[\x0e\x0f]/g;

/** Besides a carriage return, this moves the cursor to the first column. */
const TO_FIRST_COLUMN = /\x1b\[[01]?G/;

/** Erases from the cursor to the end of the line, or with a 2 the whole line. */
const ERASE = /(\x1b\[[02]?K)/;
const ERASE_ALL = '\x1b[2K';

/**
 * One line of a terminal, on which later text covers only the columns that it reaches. It differs
 * from a terminal in two ways. A line that begins by returning to the first column is a progress
 * bar, and each state of it replaces the last one whole. A line that ends up blank keeps its last text.
 */
export class TerminalLine {
  private cells: string[] = [];
  private isProgressBar: boolean | undefined;
  private lastText = '';

  /** Without escape sequences and backspaces. */
  get text(): string {
    return this.cells.join('').trimEnd() || this.lastText.replaceAll('\b', '');
  }

  /** Writes from the first column, as after a carriage return. */
  write(text: string): void {
    for (const drawing of text.split(TO_FIRST_COLUMN)) this.draw(drawing);
  }

  private draw(drawing: string): void {
    const text = drawing.replace(ESCAPE_SEQUENCE, '');
    const hasText = text.trim() !== '';
    this.isProgressBar ??= !hasText;
    if (hasText) this.lastText = text;
    if (hasText && this.isProgressBar) this.cells = [];

    let column = 0;
    for (const part of drawing.split(ERASE)) {
      if (part === ERASE_ALL) column = 0;
      if (ERASE.test(part)) this.cells.length = column;
      for (const character of part.replace(ESCAPE_SEQUENCE, '')) {
        if (character === '\b') column = Math.max(0, column - 1);
        else this.cells[column++] = character;
      }
    }
  }
}

/** What a terminal shows of a text that has no carriage return. */
export function asDrawn(text: string): string {
  if (!text.includes('\b') && !TO_FIRST_COLUMN.test(text)) return text.replace(ESCAPE_SEQUENCE, '');
  const line = new TerminalLine();
  line.write(text);
  return line.text;
}
