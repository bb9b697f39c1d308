import type { LogChunk } from '@/lib/api/features/logs';
import { onAbort } from '@/lib/async/lifetime';

/** Beyond this much text, containers are not read until the reader has taken it. */
const FULL_CHARACTERS = 256 * 1024;
/** What a line costs beside its text, so that empty lines fill it too. */
const LINE_CHARACTERS = 64;

/** Lines on their way to one reader. It drops none: a slow reader slows the reading down. */
export class Outbox {
  private chunks: LogChunk[] = [];
  private characters = 0;
  private waiting: (() => void)[] = [];

  constructor(private readonly signal: AbortSignal) {
    onAbort(signal, () => this.drain());
  }

  /** Resolves when there is room for more. */
  async put(chunk: LogChunk): Promise<void> {
    if (this.signal.aborted) return;
    this.chunks.push(chunk);
    for (const { text } of chunk.lines) this.characters += text.length + LINE_CHARACTERS;
    if (this.characters < FULL_CHARACTERS) return;
    await new Promise<void>((resume) => this.waiting.push(resume));
  }

  drain(): LogChunk[] {
    this.characters = 0;
    for (const resume of this.waiting.splice(0)) resume();
    return this.chunks.splice(0);
  }
}
