import type { RealCluster } from '@/e2e/support/servers/real-fleet';
import { systemClock } from '@/lib/async/clock';
import type { Random } from '@/lib/demo/random';
import { KINDS, pathOf, type Kind } from '@/soak/kinds';

const WRITE_EVERY_MS = 400;

/** The number of objects of each kind. The oldest is deleted when there are more. */
const POPULATION = 20;

/**
 * Writes steadily and directly to one cluster. A deleted name is never reused, so later writes
 * cannot hide a deletion that a client has missed.
 */
export class Writer {
  /** How many writes the cluster has accepted. */
  writes = 0;
  private serial = 0;
  private holds = 0;
  private writing: Promise<unknown> | undefined;
  private readonly names = new Map(KINDS.map((kind): [Kind, string[]] => [kind, []]));

  constructor(
    private readonly apiServer: RealCluster,
    private readonly random: Random,
  ) {}

  async run(signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      // A write fails while the cluster is down or lacks the CRD. The next step tries a different
      // one.
      if (this.holds === 0) await (this.writing = this.step().catch(() => undefined));
      await systemClock.sleep(WRITE_EVERY_MS, signal);
    }
  }

  /** Nothing else is written while the action runs. */
  async holding<Result>(action: () => Promise<Result>): Promise<Result> {
    this.holds++;
    try {
      await this.writing;
      return await action();
    } finally {
      this.holds--;
    }
  }

  /** Creates an object of each kind, and deletes one where there are enough. */
  async turnOver(): Promise<void> {
    for (const kind of KINDS) await this.replaceOldest(kind);
  }

  /** Creates or changes the object. */
  async put(kind: Kind, name: string, more: object = {}): Promise<void> {
    const object = { ...kind.make(name, ++this.serial), ...more };
    await this.send('PATCH', `${pathOf(kind, name)}?fieldManager=soak&force=true`, object);
  }

  async delete(kind: Kind, name: string): Promise<void> {
    await this.send('DELETE', pathOf(kind, name));
  }

  private step(): Promise<void> {
    const kind = this.random.pick(KINDS);
    const names = this.names.get(kind)!;
    const isChange = names.length > 0 && this.random.between(0, 2) > 0;
    return isChange ? this.put(kind, this.random.pick(names)) : this.replaceOldest(kind);
  }

  private async replaceOldest(kind: Kind): Promise<void> {
    const names = this.names.get(kind)!;
    const name = `object-${++this.serial}`;
    await this.put(kind, name);
    if (names.push(name) > POPULATION) await this.delete(kind, names.shift()!);
  }

  private async send(method: string, path: string, object?: object): Promise<void> {
    const headers = object && { 'content-type': 'application/apply-patch+yaml' };
    const { status, text } = await this.apiServer.request(method, path, object, { headers });
    // A restore, or the deletion of its CRD, may have removed the object already.
    if (status === 404 && method === 'DELETE') return;
    if (status >= 300) throw new Error(`${method} ${path} gave ${status}: ${text}`);
    this.writes++;
  }
}
