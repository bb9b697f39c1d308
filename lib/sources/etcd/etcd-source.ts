import { isDeepStrictEqual } from 'node:util';
import type { ServedResource } from '@/lib/kube/reference';
import type { Batch, ObjectChange, Source } from '@/lib/sources/source';
import { SourceError, toSourceError } from '@/lib/sources/source-error';
import { decodeStored, type CustomRules } from './decoding/stored-object';
import type { Lister } from './lister';
import { Mailbox } from './mailbox';
import type { Entry, StoreEvent } from './messages';
import type { SharedWatch } from './shared-watch';
import { textOfKey, type StoreKey } from './store-layout';

export interface EtcdSourceOptions {
  served: ServedResource;
  /** '' for the whole cluster. */
  namespace: string;
  /** The cache key for the namespace and name that follow the prefix of a key in etcd. */
  keyOf(namespace: string, name: string): string;
}

/** What a source shares with all others of its store. */
export interface SharedReaders {
  prefix: StoreKey;
  watch: SharedWatch;
  lister: Lister;
  latestRevision(): Promise<number>;
  rules(): CustomRules | undefined;
  /** Called when an object has fields that the type table lacks. */
  onUnknownFields(): void;
}

/**
 * One kind of one cluster in a shared etcd. It sends no requests itself, but takes its part of the
 * lists and watches that serve all clusters. Its resource versions are etcd revisions.
 */
export class EtcdSource implements Source {
  private listedBy: { rules: CustomRules | undefined } | undefined;

  constructor(
    private readonly options: EtcdSourceOptions,
    private readonly shared: SharedReaders,
  ) {}

  async *list(signal: AbortSignal): AsyncGenerator<Batch<ObjectChange>> {
    const { prefix, watch, lister, rules } = this.shared;
    const listing = lister.list(await watch.ready(), prefix);
    this.listedBy = { rules: rules() };
    for await (const entries of listing.mailbox.read(signal)) yield this.batchOf(entries);
    yield { changes: [], skipped: [], version: `${listing.revision}` };
  }

  /** The watch has no timeout, because the store's prober detects a silent connection. */
  async *watch(version: string, signal: AbortSignal): AsyncGenerator<Batch<ObjectChange>> {
    const { prefix, watch, rules } = this.shared;
    await watch.ready();
    signal.throwIfAborted();
    if (this.listedBy && !isDeepStrictEqual(this.listedBy.rules, rules())) {
      throw new SourceError('expired', 'its CRD has changed');
    }
    const mailbox = new Mailbox<StoreEvent>();
    const subscriber = { prefix, revision: Number(version), mailbox };
    const leave = watch.subscribe(subscriber);
    try {
      yield { changes: [], skipped: [] };
      for await (const events of mailbox.read(signal)) {
        yield { ...this.batchOf(events), version: `${events.at(-1)!.revision}` };
      }
    } catch (error) {
      // The last change under a quiet prefix may be compacted, so the watch resumes from the shared
      // watch's revision.
      const isCut = !signal.aborted && toSourceError(error).code !== 'expired';
      if (isCut) yield { changes: [], skipped: [], version: `${subscriber.revision}` };
      throw error;
    } finally {
      mailbox.close();
      leave();
    }
  }

  async latestVersion(): Promise<string> {
    return `${await this.shared.latestRevision()}`;
  }

  private batchOf(entries: (Entry & Partial<StoreEvent>)[]): Batch<ObjectChange> {
    const { served, namespace: wanted, keyOf } = this.options;
    const rules = this.shared.rules();
    const changes: ObjectChange[] = [];
    const skipped = new Map<string, Batch<ObjectChange>['skipped'][number]>();
    for (const { type = 'ADDED', key: storeKey, value, revision } of entries) {
      const path = textOfKey(storeKey.slice(this.shared.prefix.length));
      if (wanted && !path.startsWith(`${wanted}/`)) continue;
      const parts = path.split('/');
      const fits = parts.length === (served.namespaced ? 2 : 1) && !parts.includes('');
      const key = fits && served.namespaced ? keyOf(parts[0]!, parts[1]!) : keyOf('', path);
      const decoded = fits
        ? decodeStored(value, revision, served, rules)
        : { problem: 'has a key that does not fit the layout' };
      if (decoded.problem !== undefined) {
        const message = `${path.slice(0, 320)} ${decoded.problem}`;
        skipped.set(key, { key, message, isDeleted: type === 'DELETED' });
        continue;
      }
      // Skips are applied after a batch's changes, so an earlier skip of this key must be dropped.
      skipped.delete(key);
      if (decoded.lacksFields) this.shared.onUnknownFields();
      changes.push({ type, key, object: decoded.object, bytes: decoded.bytes });
    }
    return { changes, skipped: [...skipped.values()] };
  }
}
