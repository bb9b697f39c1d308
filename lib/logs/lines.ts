import { LOG_LIMITS, type LogLine } from '@/lib/api/logs';
import { showControls } from '@/lib/kube/controls';

export interface RawLine {
  text: string;
  /** How many bytes were cut off its end. */
  cut: number;
}

const NEWLINE = 10;
const RETURN = 13;

/** Gathers one line. A carriage return begins it anew, as a progress bar does to redraw itself. */
class LineBuilder {
  private parts: Buffer[] = [];
  private kept = 0;
  private cut = 0;
  /** The line's time with the space after it, and the last drawing of it that had any text. */
  private stamp: string | undefined;
  private drawn: RawLine | undefined;

  get isEmpty(): boolean {
    return this.kept === 0 && !this.drawn;
  }

  add(bytes: Buffer): void {
    let start = 0;
    for (let end; (end = bytes.indexOf(RETURN, start)) >= 0; start = end + 1) {
      this.keep(bytes.subarray(start, end));
      this.endDrawing();
    }
    this.keep(bytes.subarray(start));
  }

  finish(): RawLine {
    this.endDrawing();
    const line = this.drawn!;
    this.stamp = this.drawn = undefined;
    return line;
  }

  private keep(bytes: Buffer): void {
    const part = bytes.subarray(0, LOG_LIMITS.lineBytes - this.kept);
    if (part.length > 0) this.parts.push(part);
    this.kept += part.length;
    this.cut += bytes.length - part.length;
  }

  private endDrawing(): void {
    const { cut, drawn } = this;
    const bytes = Buffer.concat(this.parts);
    // A streaming decoder holds back the character that the cut went through.
    const text = cut > 0 ? new TextDecoder().decode(bytes, { stream: true }) : bytes.toString();
    this.parts = [];
    this.kept = this.cut = 0;
    if (!drawn) this.drawn = { text, cut };
    else if (plainText(text).trim() !== '') {
      this.stamp ??= STAMP.exec(drawn.text)?.[0] ?? '';
      this.drawn = { text: this.stamp + text, cut };
    }
  }
}

/** Whole lines, as many as each chunk completes. A line that a broken stream cut short is not given. */
export async function* splitLines(chunks: AsyncIterable<Buffer>): AsyncGenerator<RawLine[]> {
  const line = new LineBuilder();
  for await (const chunk of chunks) {
    const lines: RawLine[] = [];
    let start = 0;
    for (let end; (end = chunk.indexOf(NEWLINE, start)) >= 0; start = end + 1) {
      line.add(chunk.subarray(start, end));
      lines.push(line.finish());
    }
    line.add(chunk.subarray(start));
    if (lines.length > 0) yield lines;
  }
  if (!line.isEmpty) yield [line.finish()];
}

/** A kubelet writes its own zone, and an old one leaves trailing zeros out. */
const STAMP = /^(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)(?:\.(\d{1,9}))?(Z|[+-]\d\d:\d\d)(?: |$)/;

/** The time at the start of a text as `LogLine` has it, and the rest. */
export function splitTime(text: string): { time?: string; rest: string } {
  const [stamp, seconds, fraction = '', zone] = STAMP.exec(text) ?? [];
  const instant = new Date(`${seconds}${zone}`);
  if (!stamp || Number.isNaN(instant.getTime())) return { rest: text };
  const time = `${instant.toISOString().slice(0, 19)}.${fraction.padEnd(9, '0')}Z`;
  return { time, rest: text.slice(stamp.length) };
}

/**
 * The sequences of ECMA-48: colours and cursor movements, strings such as titles and links, and the
 * short ones that choose a character set, as `tput sgr0` writes. The last may be cut off.
 */
const ESCAPE_SEQUENCE =
  /\x1b\[[0-?]*[ -/]*(?:[@-~]|$)|\x1b[\]PX^_][^\x07\x1b]*(?:\x07|\x1b\\|$)|\x1b[ -/]*(?:[0-~]|$)|[\x0e\x0f]/g;

/** Besides a carriage return, this moves the cursor to the first column. */
const TO_FIRST_COLUMN = /\x1b\[[01]?G/;

/** The text as a terminal would leave it, which can do nothing to a page or a terminal. */
export function plainText(text: string): string {
  const drawings = text.split(TO_FIRST_COLUMN).map((one) => one.replace(ESCAPE_SEQUENCE, ''));
  const last = drawings.findLast((one) => one.trim() !== '') ?? drawings[0]!;
  return showControls(last.includes('\b') ? overtyped(last) : last).replaceAll('\n', '␊');
}

/** A backspace moves the cursor back, and what follows is written over what was there. */
function overtyped(text: string): string {
  const cells: string[] = [];
  let column = 0;
  for (const character of text) {
    if (character === '\b') column = Math.max(0, column - 1);
    else cells[column++] = character;
  }
  return cells.join('');
}

/** A line without a time of its own, as from a virtual kubelet, takes the fallback. */
export function toLogLine({ text, cut }: RawLine, fallback: string): LogLine {
  const { time = fallback, rest } = splitTime(text);
  return { time, text: plainText(rest), ...(cut > 0 && { cut }) };
}
