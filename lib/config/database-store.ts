import { randomUUID } from 'node:crypto';
import { ApiError, isApiError } from '@/lib/api/errors';
import { systemClock } from '@/lib/async/clock';
import type { Database } from '@/lib/database/database';
import { Documents } from '@/lib/database/documents';
import { causeOf } from '@/lib/database/errors';
import type { KubeObject } from '@/lib/kube/object';
import { kindId, type GroupResource } from '@/lib/kube/reference';
import { DatabaseSource } from '@/lib/sources/database-source';
import {
  authoredPart,
  checkPrecondition,
  notFound,
  hasSameContent,
  type ConfigStore,
  type Precondition,
} from './config-store';

/** Gives objects their uid and version, as an API server would. */
export class DatabaseStore implements ConfigStore {
  readonly hub = null;
  readonly history: Documents;
  readonly source: DatabaseSource;

  constructor(
    database: Database,
    kind: GroupResource,
    private readonly refusalNow = (): string => '',
    private readonly clock = systemClock,
  ) {
    this.history = new Documents(database, kindId(kind), clock);
    this.source = new DatabaseSource(this.history, (name) => name, clock);
  }

  get refusal(): string {
    return this.refusalNow();
  }

  async get(name: string): Promise<KubeObject | undefined> {
    return this.history.get(name);
  }

  async save(object: KubeObject, precondition: Precondition): Promise<KubeObject> {
    const { name } = object.metadata;
    return this.write(() => {
      const current = this.history.get(name);
      checkPrecondition(name, current, precondition);
      if (current && hasSameContent(current, object)) return current;
      const saved = authoredPart(object);
      Object.assign(saved.metadata, {
        uid: current?.metadata.uid ?? randomUUID(),
        creationTimestamp:
          current?.metadata.creationTimestamp ??
          new Date(this.clock.now()).toISOString().replace(/\.\d+/, ''),
        resourceVersion: `${this.history.latestSequence + 1}`,
      });
      this.history.append(saved);
      return saved;
    });
  }

  async remove(name: string, precondition: Precondition): Promise<void> {
    this.write(() => {
      const current = this.history.get(name);
      if (!current) throw notFound(name);
      checkPrecondition(name, current, precondition);
      this.history.append(current, true);
    });
  }

  private write<Result>(work: () => Result): Result {
    if (this.refusal) throw new ApiError('forbidden', this.refusal);
    try {
      return this.history.atomically(work);
    } catch (error) {
      if (isApiError(error)) throw error;
      throw new ApiError('unavailable', `Cannot write to the database: ${causeOf(error)}.`);
    } finally {
      this.source.wake();
    }
  }
}
