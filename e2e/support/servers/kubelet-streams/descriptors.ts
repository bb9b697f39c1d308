import { closeSync, constants, openSync, readSync, writeSync } from 'node:fs';
import { PassThrough, type Readable, Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { ReadStream } from 'node:tty';
import koffi from 'koffi';

/** Linux's values. */
const O_CLOEXEC = 0o2000000;
const TIOCSWINSZ = 0x5414;

const FULL_TERMINAL_RETRY_MS = 2;

function loadLibc() {
  const libc = koffi.load('libc.so.6');
  return {
    pipe2: libc.func('int pipe2(_Out_ int *ends, int flags)'),
    unlockpt: libc.func('int unlockpt(int master)'),
    ptsname: libc.func('const char *ptsname(int master)'),
    ioctl: libc.func('int ioctl(int fd, unsigned long request, ...)'),
  };
}

let loaded: ReturnType<typeof loadLibc> | undefined;
const libc = () => (loaded ??= loadLibc());

/** Node gives a child sockets instead of pipes, on which opening `/dev/stdin` fails. */
export function openPipe(): { read: number; write: number } {
  const ends = new Int32Array(2);
  if (libc().pipe2(ends, O_CLOEXEC) !== 0) throw new Error(`pipe2 failed: errno ${koffi.errno()}`);
  return { read: ends[0]!, write: ends[1]! };
}

export interface Terminal {
  /** The descriptor to give to the program. */
  slave: number;
  input: Writable;
  output: Readable;
  resize(columns: number, rows: number): void;
  /** Ends `output` after all that the program has written. */
  close(): void;
}

/** The bytes moved, or 0 if the descriptor is not ready. */
function unlessBlocked(transfer: () => number): number {
  try {
    return transfer();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EAGAIN') return 0;
    throw error;
  }
}

/** Opens a pseudo-terminal. */
export function openTerminal(): Terminal {
  const flags = constants.O_RDWR | constants.O_NOCTTY;
  const master = openSync('/dev/ptmx', flags | constants.O_NONBLOCK);
  libc().unlockpt(master);
  // It stays open here too, because Node drops unread output when the last slave closes.
  const slave = openSync(libc().ptsname(master), flags);
  const reader = new ReadStream(master);
  const output = reader.pipe(new PassThrough());

  // Node's own terminal stream would block this whole process while the terminal is full.
  async function writeAll(data: Buffer): Promise<void> {
    for (let offset = 0; offset < data.length && !input.destroyed;) {
      const written = unlessBlocked(() => writeSync(master, data, offset));
      offset += written;
      if (written === 0) await sleep(FULL_TERMINAL_RETRY_MS);
    }
  }
  const input: Writable = new Writable({
    write: (data, _encoding, done) => void writeAll(data).then(() => done(), done),
  });

  return {
    slave,
    input,
    output,
    resize(columns, rows) {
      if (reader.destroyed) return;
      libc().ioctl(master, TIOCSWINSZ, 'void *', Uint16Array.of(rows, columns, 0, 0));
    },
    close() {
      input.destroy();
      reader.unpipe(output);
      for (let chunk = reader.read(); chunk; chunk = reader.read()) output.write(chunk);
      for (;;) {
        const rest = Buffer.alloc(4096);
        const length = unlessBlocked(() => readSync(master, rest));
        if (length === 0) break;
        output.write(rest.subarray(0, length));
      }
      output.end();
      reader.destroy();
      closeSync(slave);
    },
  };
}
