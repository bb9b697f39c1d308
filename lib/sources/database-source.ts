import type { Clock } from '@/lib/async/clock';
import { childController } from '@/lib/async/lifetime';
import type { Documents } from '@/lib/database/documents';
import type { KubeObject } from '@/lib/kube/object';
import type { Batch, ObjectChange, Source } from './source';
import { SourceError } from './source-error';

/** SQLite gives no notice of a write by another process, such as an import on the command line. */
const POLL_MS = 500;

/** A collection of the embedded database. A version is a sequence number, and none ever expires. */
export class DatabaseSource implements Source {
  private readonly sleepers = new Set<AbortController>();

  constructor(
    private readonly documents: Documents,
    private readonly keyOf: (name: string) => string,
    private readonly clock: Clock,
  ) {}

  /** Lets the watches see a write of this process at once. */
  wake(): void {
    for (const sleeper of this.sleepers) sleeper.abort();
  }

  async *list(): AsyncGenerator<Batch<ObjectChange>> {
    const sequence = this.documents.latestSequence;
    const objects = this.documents.listAt(sequence);
    yield { changes: objects.map((object) => this.changeOf('ADDED', object)), skipped: [] };
    yield { changes: [], skipped: [], version: `${sequence}` };
  }

  async *watch(version: string, signal: AbortSignal): AsyncGenerator<Batch<ObjectChange>> {
    let seen = Number(version);
    if (!(seen <= this.documents.latestSequence)) {
      throw new SourceError('expired', 'the database has been replaced by an older one');
    }
    yield { changes: [], skipped: [] };
    while (!signal.aborted) {
      const revisions = this.documents.since(seen);
      if (revisions.length === 0) {
        const sleeper = childController(signal);
        this.sleepers.add(sleeper);
        await this.clock.sleep(POLL_MS, sleeper.signal);
        this.sleepers.delete(sleeper);
        sleeper.abort();
        continue;
      }
      seen = revisions.at(-1)!.sequence;
      const changes = revisions.map(({ deleted, created, object }) =>
        this.changeOf(deleted ? 'DELETED' : created ? 'ADDED' : 'MODIFIED', object),
      );
      yield { changes, skipped: [], version: `${seen}` };
    }
  }

  async latestVersion(): Promise<string> {
    return `${this.documents.latestSequence}`;
  }

  private changeOf(type: ObjectChange['type'], object: KubeObject): ObjectChange {
    const bytes = Buffer.from(JSON.stringify(object));
    return { type, key: this.keyOf(object.metadata.name), object, bytes };
  }
}
