import type { LogLine } from '@/lib/api/features/logs';
import { LOG_LIMITS } from '@/lib/api/values/logs';
import { showControls } from '@/lib/kube/controls';
import { asDrawn, TerminalLine } from './terminal-line';

export interface RawLine {
  text: string;
  /** How many bytes were cut off its end. */
  cut: number;
}

const NEWLINE = 10;
const RETURN = 13;

/** Gathers one line. What follows a carriage return is drawn over it. */
class LineBuilder {
  private parts: Buffer[] = [];
  private kept = 0;
  private cut = 0;
  /** What came before any carriage return, which has the line's time. */
  private first: RawLine | undefined;
  private redrawn: TerminalLine | undefined;

  get isEmpty(): boolean {
    return this.kept === 0 && !this.first;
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
    const line = this.first!;
    if (this.redrawn) line.text = (STAMP.exec(line.text)?.[0] ?? '') + this.redrawn.text;
    this.first = this.redrawn = undefined;
    return line;
  }

  private keep(bytes: Buffer): void {
    const part = bytes.subarray(0, LOG_LIMITS.lineBytes - this.kept);
    if (part.length > 0) this.parts.push(part);
    this.kept += part.length;
    this.cut += bytes.length - part.length;
  }

  private endDrawing(): void {
    const { cut, first } = this;
    const bytes = Buffer.concat(this.parts);
    // A streaming decoder holds back the character that the cut went through.
    const text = cut > 0 ? new TextDecoder().decode(bytes, { stream: true }) : bytes.toString();
    this.parts = [];
    this.kept = this.cut = 0;
    if (!first) {
      this.first = { text, cut };
    } else if (text !== '') {
      if (!this.redrawn) {
        this.redrawn = new TerminalLine();
        this.redrawn.write(first.text.replace(STAMP, ''));
      }
      this.redrawn.write(text);
      first.cut = Math.max(first.cut, cut);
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

/** A kubelet writes times in its own zone, and an old one leaves trailing zeros out. */
const STAMP = /^(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)(?:\.(\d{1,9}))?(Z|[+-]\d\d:\d\d)(?: |$)/;

/** The time at the start of a text as `LogLine` has it, and the rest. */
export function splitTime(text: string): { time?: string; rest: string } {
  const [stamp, seconds, fraction = '', zone] = STAMP.exec(text) ?? [];
  const instant = new Date(`${seconds}${zone}`);
  if (!stamp || Number.isNaN(instant.getTime())) return { rest: text };
  const time = `${instant.toISOString().slice(0, 19)}.${fraction.padEnd(9, '0')}Z`;
  return { time, rest: text.slice(stamp.length) };
}

/** The text as a terminal would leave it, which can do nothing to a page or a terminal. */
export function plainText(text: string): string {
  return showControls(asDrawn(text)).replaceAll('\n', '␊');
}

/** A line without a time of its own, as from a virtual kubelet, takes the fallback. */
export function toLogLine({ text, cut }: RawLine, fallback: string): LogLine {
  const { time = fallback, rest } = splitTime(text);
  return { time, text: plainText(rest), ...(cut > 0 && { cut }) };
}
