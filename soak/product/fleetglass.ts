import { randomUUID } from 'node:crypto';
import { readdirSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { freePort } from '@/e2e/support/ports';
import { startProduct, type Product, type ProductOptions } from '@/e2e/support/product/product';

export type ThreadName = 'ingest' | 'interpreter' | 'controller' | 'history';

/** The resources that the process uses, after a garbage collection in each thread. */
export interface Usage {
  /** `bytes` is the heap and what lies outside it, such as buffers. */
  threads: { name: string; bytes: number; timers: number }[];
  residentBytes: number;
  sockets: number;
}

const PRELOAD = pathToFileURL(join(import.meta.dirname, 'preload.js'));
const COMMAND_TIMEOUT_MS = 60_000;

/** The built command under test. Its address, token and data folder survive a restart. */
export class Fleetglass {
  private constructor(
    public product: Product,
    private readonly options: ProductOptions,
    private readonly controlPort: number,
  ) {}

  static async start(kubeconfig: string, dataDir: string): Promise<Fleetglass> {
    const port = await freePort();
    const controlPort = await freePort();
    const options = {
      args: ['--kubeconfig', kubeconfig, '--port', `${port}`, '--data-dir', dataDir],
      env: { FLEETGLASS_TOKEN: randomUUID(), SOAK_CONTROL_PORT: `${controlPort}` },
      nodeArgs: ['--expose-gc', `--import=${PRELOAD}`],
    };
    return new Fleetglass(await startProduct(options), options, controlPort);
  }

  async startAgain(): Promise<void> {
    this.product = await startProduct(this.options);
  }

  async threadsNamed(wanted: ThreadName): Promise<number[]> {
    const threads = await this.command<{ id: number; name: string }[]>('threads');
    return threads.filter(({ name }) => name === wanted).map(({ id }) => id);
  }

  /** `kill` terminates the thread at once, and `crash` throws an uncaught error in it. */
  async endThread(id: number, way: 'kill' | 'crash'): Promise<void> {
    await this.command(`${way}/${id}`);
  }

  /** Advances the process's wall clock without firing its timers. */
  async skipTime(milliseconds: number): Promise<void> {
    await this.command(`sleep/${milliseconds}`);
  }

  /** True if the process has buffered bytes that the client at this port has not read. */
  async isBlockedBy(port: number | undefined): Promise<boolean> {
    return (await this.command<unknown[]>('blocked')).includes(port);
  }

  /** Linux only: sockets are counted in /proc, which sees those of every thread. */
  async usage(): Promise<Usage> {
    const measured = await this.command<Omit<Usage, 'sockets'>>('measure');
    const folder = `/proc/${this.product.process.pid}/fd`;
    const sockets = readdirSync(folder).filter((file) => isSocket(join(folder, file))).length;
    return { ...measured, sockets };
  }

  private async command<Answer>(path: string): Promise<Answer> {
    const signal = AbortSignal.timeout(COMMAND_TIMEOUT_MS);
    return (await fetch(`http://127.0.0.1:${this.controlPort}/${path}`, { signal })).json();
  }
}

function isSocket(descriptor: string): boolean {
  try {
    return readlinkSync(descriptor).startsWith('socket:');
  } catch {
    // The descriptor was closed after the folder was read.
    return false;
  }
}
