import type {
  LogChunk,
  LogCursor,
  LogLine,
  LogOrigin,
  LogSource,
  LogsRequest,
} from '@/lib/api/features/logs';
import { LOG_LIMITS } from '@/lib/api/values/logs';
import { Backoff, DEFAULT_BACKOFF } from '@/lib/async/backoff';
import type { Clock } from '@/lib/async/clock';
import { childController } from '@/lib/async/lifetime';
import { toSourceError } from '@/lib/sources/source-error';
import type { ContainerFacts } from './containers';
import { plainText, splitLines, splitTime, toLogLine } from './lines';

export interface TailOptions extends Pick<LogsRequest, 'follow' | 'previous' | 'tail'> {
  origin: LogOrigin;
  cursor: LogCursor | undefined;
  open(query: Record<string, string>, signal: AbortSignal): Promise<AsyncIterable<Buffer>>;
  put(chunk: LogChunk): Promise<void>;
  /** Its `source` or `isDone` has changed. */
  onChange(): void;
  clock: Clock;
  signal: AbortSignal;
}

/**
 * A kubelet has already answered 200 when it finds that it cannot read a log, so it reports that in
 * the body.
 */
const KUBELET_FAILURE = /^(unable to retrieve container logs|failed to (try|create|open|get) )/;

class UnreadableLog extends Error {}

const MISSING =
  'Some lines may be missing here: the log no longer reaches back to the last one read.';
const EPOCH = '1970-01-01T00:00:00.000000000Z';
const LONGEST_SLEEP_MS = 3_600_000;

/** Reads one container's log, through broken connections and restarts, each line once. */
export class ContainerTail {
  source: LogSource;
  isDone = false;
  private cursor: LogCursor | undefined;
  /** The run whose log was read to its end. */
  private finishedRun: number | undefined;
  /** The kubelet ended the last read, so a log that starts later is a new run's and has no gap. */
  private wasEnded = false;
  private reading: AbortController | undefined;
  private sleep: AbortController | undefined;

  constructor(
    private facts: ContainerFacts,
    private readonly options: TailOptions,
  ) {
    this.cursor = options.cursor;
    this.source = { origin: options.origin, state: 'opening', message: '' };
    void this.run();
  }

  update(facts: ContainerFacts): void {
    if (JSON.stringify(facts) === JSON.stringify(this.facts)) return;
    // A kubelet serves a new run before the pod's status tells of it, so that may be what is open.
    if (facts.run > this.facts.run && this.options.follow) this.reading?.abort();
    this.facts = facts;
    this.sleep?.abort();
  }

  private async run(): Promise<void> {
    const { follow, clock, signal } = this.options;
    const backoff = new Backoff(DEFAULT_BACKOFF, clock);
    do {
      const sleep = (this.sleep = childController(signal));
      const reading = (this.reading = childController(signal));
      const isSettled = await this.attempt(this.facts).catch((thrown) => {
        const { code, message } = toSourceError(thrown);
        const wasQuiet = follow && code === 'timeout' && this.source.state === 'reading';
        if (!wasQuiet && !reading.signal.aborted) this.setState('failed', message);
        return false;
      });
      reading.abort();
      if (follow) await clock.sleep(isSettled ? LONGEST_SLEEP_MS : backoff.next(), sleep.signal);
      sleep.abort();
    } while (follow && !signal.aborted);
    this.isDone = true;
    this.options.onChange();
  }

  /** Reads once. Returns true if nothing more can come until the container changes. */
  private async attempt(facts: ContainerFacts): Promise<boolean> {
    const { run, phase, reason, hasPrevious } = facts;
    const { previous, follow } = this.options;
    if (previous) {
      this.setState(
        'ended',
        hasPrevious ? await this.readPrevious(facts) : 'it has no previous run',
      );
      return true;
    }
    if (phase === 'unstarted') {
      this.setState('waiting', reason || 'it has not started');
      return true;
    }
    if (this.cursor && run > this.cursor.run) await this.catchUp(this.cursor.run, facts);
    await this.read(run, follow && phase === 'running' ? 'follow' : undefined);
    if (phase === 'running') {
      if (!follow) this.setState('ended', '');
      return false;
    }
    this.finishedRun = run;
    this.setState(phase === 'between' ? 'waiting' : 'ended', reason);
    return true;
  }

  /**
   * For some seconds after a repeated crash, a kubelet has removed the run that the status calls
   * the last, and serves the crash as the current one. Returns what to say of the result.
   */
  private async readPrevious({ run, phase }: ContainerFacts): Promise<string> {
    try {
      await this.read(phase === 'between' ? run : Math.max(run - 1, 0), 'previous');
      return '';
    } catch (error) {
      if (phase === 'running' || !(error instanceof UnreadableLog)) throw error;
      await this.read(run);
      return 'this is the run that has just ended';
    }
  }

  /** Reads the end of the run that was being read, which a kubelet keeps for one restart. */
  private async catchUp(last: number, { run, phase }: ContainerFacts): Promise<void> {
    let isWhole = run === last + 1 && this.finishedRun === last;
    if (!isWhole && phase !== 'between') {
      const wasRead = await this.read(run - 1, 'previous').then(
        () => true,
        () => false,
      );
      isWhole = wasRead && run === last + 1;
    }
    const text = `The container restarted (restart ${run}).`;
    // No line is known to be of this run, so none is expected again.
    this.cursor = { run, time: this.cursor!.time, lines: 0 };
    await this.put([this.note(isWhole ? text : `${text} Lines before that may be missing.`)]);
  }

  private async read(run: number, mode?: 'follow' | 'previous'): Promise<void> {
    const { origin, tail, open } = this.options;
    const from = this.cursor;
    // If the last line is expected again, its absence shows that lines were missed.
    const expectsOverlap = from?.run === run && from.lines > 0;
    const query = {
      container: origin.container,
      timestamps: 'true',
      ...(mode && { [mode]: 'true' }),
      ...(from ? { sinceTime: sinceTimeOf(from) } : { tailLines: `${tail}` }),
      ...(expectsOverlap && { tailLines: `${LOG_LIMITS.tailLines}` }),
    };
    const body = await open(query, this.reading!.signal);
    const mayHaveGap = expectsOverlap && !this.wasEnded;
    this.wasEnded = false;
    this.setState('reading', '');
    const overlap = new Overlap(from);
    let time = splitTime(this.facts.startedAt).time ?? EPOCH;
    for await (const rawLines of splitLines(body)) {
      const failure = rawLines.find(({ text }) => KUBELET_FAILURE.test(text));
      const lines: LogLine[] = [];
      for (const raw of rawLines) {
        if (raw === failure) break;
        const line = toLogLine(raw, time);
        time = line.time;
        if (overlap.repeats(time)) continue;
        if (mayHaveGap && overlap.isBroken && this.cursor === from) lines.push(this.note(MISSING));
        lines.push(line);
        this.cursor = advance(this.cursor, time, run);
      }
      if (lines.length > 0) await this.put(lines);
      if (failure) throw new UnreadableLog(failure.text);
    }
    this.wasEnded = true;
  }

  private note(text: string): LogLine {
    return { time: this.cursor!.time, text, isNote: true };
  }

  private async put(lines: LogLine[]): Promise<void> {
    const { origin, put, signal } = this.options;
    if (!signal.aborted) await put({ origin, lines, cursor: this.cursor! });
  }

  private setState(state: LogSource['state'], message: string): void {
    this.source = { origin: this.options.origin, state, message: plainText(message) };
    this.options.onChange();
  }
}

/** The cursor after one more line. Lines of stdout and stderr can be slightly out of order. */
export function advance(cursor: LogCursor | undefined, time: string, run: number): LogCursor {
  if (!cursor || time > cursor.time) return { run, time, lines: 1 };
  return { ...cursor, run, lines: cursor.lines + 1 };
}

/** `sinceTime` counts whole seconds, and one more takes in the lines that are out of order. */
function sinceTimeOf({ time }: LogCursor): string {
  const second = Date.parse(`${time.slice(0, 19)}Z`);
  return new Date(second - 1000).toISOString().replace('.000', '');
}

/** Tells, in a log that is read again from before a cursor, which lines the reader has had. */
class Overlap {
  /** The log began after the cursor's line, so whatever lay between is lost. */
  isBroken = false;
  private matched = 0;
  private isOver: boolean;

  constructor(private readonly cursor: LogCursor | undefined) {
    this.isOver = !cursor;
  }

  repeats(time: string): boolean {
    if (this.isOver) return false;
    const { time: latest, lines } = this.cursor!;
    if (this.matched === 0 && (lines === 0 ? time <= latest : time < latest)) return true;
    if (time <= latest && this.matched < lines) {
      this.matched++;
      return true;
    }
    this.isOver = true;
    this.isBroken = this.matched === 0;
    return false;
  }
}
