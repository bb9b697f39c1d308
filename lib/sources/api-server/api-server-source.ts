import { LIMITS } from '@/lib/api/limits';
import { jitter } from '@/lib/async/backoff';
import { isKubeObject, textAt, valueAt, type KubeObject } from '@/lib/kube/object';
import { resourcePath, type ServedResource } from '@/lib/kube/reference';
import { isSecretKind } from '@/lib/kube/secrets/secret';
import type { Batch, ObjectChange, Source } from '@/lib/sources/source';
import { SourceError, statusError } from '@/lib/sources/source-error';
import { parseAnswer, type ClusterClient } from '@/lib/sources/transport/client';
import { JsonSplitter, type SplitValue } from './json-splitter';
import {
  embedsSecret,
  secretAccept,
  summarizeSecret,
  withoutSecretsInJson,
} from './secret-summary';
import { parseWithout, unreadFields, type UnreadFields } from './unread-fields';
import { readWatchEvents, type WatchEvent } from './watch-events';
import { coalesced } from './coalesced';

export interface ApiServerSourceOptions {
  client: ClusterClient;
  served: ServedResource;
  /** '' for the whole cluster. */
  namespace: string;
  keyOf(namespace: string, name: string): string;
  /** A watch that is silent for this long is abandoned, since its socket may be dead. */
  watchSilenceMs: number;
  /** Fields that may be left empty in the parsed objects, which is much quicker. The bytes keep them. */
  unreadFields?: readonly string[];
}

const PAGE_SIZE = 500;
/** A chunk may hold hundreds. Parsed objects that are soon done with cost the garbage collector nothing. */
const PARSED_AT_ONCE = 16;
const LONGEST_WATCH_SECONDS = 600;

/** A brief watch asks to last this share of the silence that led to it. */
const BRIEF_SHARE = 0.05;

/** An API server gives up on a list after a minute, and says so. */
const LIST_SILENCE_MS = 65_000;

/** A streaming list sends without a break until its closing bookmark. */
const STREAM_SILENCE_MS = 10_000;

/**
 * The timeout of a streaming list. By default the server would end it as early as a continue token
 * expires.
 */
const STREAM_SECONDS = 3600;

/** The unread part of an open watch. */
interface OpenWatch {
  events: AsyncGenerator<WatchEvent[]>;
  allowSilence(milliseconds: number): void;
}

const METADATA_LIST =
  'application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json';

/**
 * One kind of one cluster, through its API.
 *
 * Lists are paged, because pages are compressed and every server supports them. If the connection
 * is so slow that continue tokens keep expiring, a streaming list is used, which needs no token, or
 * one unpaged list if the server cannot stream. A streaming list continues as the watch, because by
 * its end the server may no longer have the history for a new one.
 */
export class ApiServerSource implements Source {
  private readonly path: string;
  private readonly isSecret: boolean;
  private readonly unread: UnreadFields;
  private expiredLists = 0;
  private canStream: boolean;
  /**
   * The watch that continues a streaming list. `unread` has the events that arrived with the list's
   * end.
   */
  private afterList: (OpenWatch & { version: string; unread: WatchEvent[] }) | undefined;

  constructor(private readonly options: ApiServerSourceOptions) {
    this.path = resourcePath(options.served, options.namespace);
    this.isSecret = isSecretKind(options.served);
    this.unread = unreadFields(this.isSecret ? [] : (options.unreadFields ?? []));
    // A Table cannot carry the annotation that ends a streaming list.
    this.canStream = !this.isSecret;
  }

  async *list(signal: AbortSignal): AsyncGenerator<Batch<ObjectChange>> {
    await this.closeStream();
    try {
      if (this.expiredLists < 2) yield* this.listInPages({ limit: `${PAGE_SIZE}` }, signal);
      else if (this.canStream) yield* this.listAsStream(signal);
      else yield* this.listInPages({}, signal);
    } catch (error) {
      if (error instanceof SourceError && error.code === 'expired') this.expiredLists++;
      throw error;
    }
    if (this.expiredLists < 2) this.expiredLists = 0;
  }

  async *watch(
    version: string,
    signal: AbortSignal,
    isBrief = false,
  ): AsyncGenerator<Batch<ObjectChange>> {
    if (this.afterList?.version !== version) await this.closeStream();
    const stream = this.afterList;
    this.afterList = undefined;
    stream?.allowSilence(this.longSilenceMs());
    const { events } = stream ?? (await this.watchFrom(version, isBrief, signal));
    try {
      yield { changes: [], skipped: [] };
      yield* this.batchesOf([stream?.unread ?? []]);
      yield* this.batchesOf(events);
    } finally {
      await events.return(undefined);
    }
  }

  async latestVersion(signal: AbortSignal): Promise<string> {
    const request = { path: this.path, query: { limit: '1' }, headers: { accept: METADATA_LIST } };
    const { body } = await this.options.client.request({ ...request, signal });
    const splitter = listSplitter();
    for await (const chunk of body) splitter.push(chunk);
    return textAt(splitter.finish(), 'metadata', 'resourceVersion');
  }

  private longSilenceMs(): number {
    return this.options.watchSilenceMs * (1 + Math.random() / 5);
  }

  private watchFrom(version: string, isBrief: boolean, signal: AbortSignal): Promise<OpenWatch> {
    const start = { resourceVersion: version };
    if (!isBrief) return this.openWatch(start, this.longSilenceMs(), signal);
    const seconds = Math.ceil((this.options.watchSilenceMs * BRIEF_SHARE) / 1000);
    return this.openWatch({ ...start, timeoutSeconds: `${seconds}` }, 4 * seconds * 1000, signal);
  }

  private async closeStream(): Promise<void> {
    await this.afterList?.events.return(undefined);
    this.afterList = undefined;
  }

  private async *batchesOf(
    events: AsyncIterable<WatchEvent[]> | WatchEvent[][],
  ): AsyncGenerator<Batch<ObjectChange>> {
    for await (const arrived of events) {
      while (arrived.length > 0) {
        const batch: Batch<ObjectChange> = { changes: [], skipped: [] };
        try {
          for (const event of arrived.splice(0, PARSED_AT_ONCE)) {
            const sent = this.takeEvent(event, batch);
            batch.version = textAt(sent, 'metadata', 'resourceVersion') || batch.version;
          }
        } finally {
          // What came before an ERROR event still counts.
          if (batch.version ?? batch.skipped[0]) yield batch;
        }
      }
    }
  }

  private async *listInPages(
    paging: Record<string, string>,
    signal: AbortSignal,
  ): AsyncGenerator<Batch<ObjectChange>> {
    let token = '';
    let version = '';
    do {
      const { body } = await this.options.client.request({
        path: this.path,
        query: { ...paging, ...(token && { continue: token }) },
        headers: this.isSecret ? { accept: secretAccept('list') } : {},
        silenceMs: LIST_SILENCE_MS,
        signal,
      });
      const splitter = listSplitter(this.unread);
      for await (const chunk of coalesced(body)) {
        const items = splitter.push(chunk);
        do {
          const batch: Batch<ObjectChange> = { changes: [], skipped: [] };
          for (const item of items.splice(0, PARSED_AT_ONCE)) this.take('ADDED', item, batch);
          yield batch;
        } while (items.length > 0);
      }
      const page = splitter.finish();
      if (valueAt(page, 'items') === undefined && valueAt(page, 'rows') === undefined) {
        throw new SourceError('server', 'the answer is not a Kubernetes list');
      }
      version ||= textAt(page, 'metadata', 'resourceVersion');
      token = textAt(page, 'metadata', 'continue');
      if (token) yield { changes: [], skipped: [], endsPage: true };
    } while (token);
    yield { changes: [], skipped: [], version };
  }

  private async *listAsStream(signal: AbortSignal): AsyncGenerator<Batch<ObjectChange>> {
    const query = {
      sendInitialEvents: 'true',
      resourceVersionMatch: 'NotOlderThan',
      timeoutSeconds: `${STREAM_SECONDS}`,
    };
    let stream: OpenWatch | undefined;
    try {
      stream = await this.openWatch(query, STREAM_SILENCE_MS, signal);
      // Leaving a `for await` loop would close the stream.
      for (let next; !(next = await stream.events.next()).done;) {
        const batch: Batch<ObjectChange> = { changes: [], skipped: [] };
        for (const [index, event] of next.value.entries()) {
          const metadata = valueAt(this.takeEvent(event, batch), 'metadata');
          const isEnd = textAt(metadata, 'annotations', 'k8s.io/initial-events-end') === 'true';
          if (event.type === 'BOOKMARK' && isEnd) {
            const version = textAt(metadata, 'resourceVersion');
            this.afterList = { ...stream, version, unread: next.value.slice(index + 1) };
            return yield { ...batch, version };
          }
          if (event.type !== 'ADDED') throw new SourceError('server', 'the server ignores it');
        }
        yield batch;
      }
      throw new SourceError('server', 'the streaming list ended early');
    } catch (error) {
      const code = error instanceof SourceError ? error.code : undefined;
      if (code !== 'server' && code !== 'timeout') throw error;
      this.canStream = false;
      throw new SourceError('expired', 'the server does not stream lists');
    } finally {
      if (!this.afterList) await stream?.events.return(undefined);
    }
  }

  private async openWatch(
    start: Record<string, string>,
    silenceMs: number,
    signal: AbortSignal,
  ): Promise<OpenWatch> {
    const timeoutSeconds = `${Math.round(jitter(LONGEST_WATCH_SECONDS))}`;
    const { body, allowSilence } = await this.options.client.request({
      path: this.path,
      query: { watch: 'true', allowWatchBookmarks: 'true', timeoutSeconds, ...start },
      // A compressor on the way would hold events back.
      headers: {
        'accept-encoding': 'identity',
        ...(this.isSecret && { accept: secretAccept('watch') }),
      },
      silenceMs,
      signal,
    });
    return { events: readWatchEvents(body, this.unread), allowSilence };
  }

  /** Adds the event to the batch if it is about an object, and returns the event's payload. */
  private takeEvent(event: WatchEvent, batch: Batch<ObjectChange>): unknown {
    const { type, bytes } = event;
    if (type === 'ADDED' || type === 'MODIFIED' || type === 'DELETED') {
      return this.take(type, event, batch);
    }
    const sent = bytes && parseAnswer(bytes);
    if (type === 'BOOKMARK') return sent;
    if (type === 'ERROR') throw statusError(Number(valueAt(sent, 'code')) || 500, sent);
    throw new SourceError('server', `a watch event has the unknown type "${type.slice(0, 40)}"`);
  }

  private take(
    type: ObjectChange['type'],
    { bytes, unread }: SplitValue,
    batch: Batch<ObjectChange>,
  ): unknown {
    if (bytes === null) {
      batch.skipped.push({ key: undefined, message: 'an object is far over the limit of 16 MiB' });
      return undefined;
    }
    const sent = parseWithout(bytes, unread);
    const object = this.isSecret ? summarizeSecret(sent) : sent;
    if (!isKubeObject(object)) {
      batch.skipped.push({ key: undefined, message: 'an object has no name' });
      return sent;
    }
    const { name } = object.metadata;
    const namespace = this.options.served.namespaced ? textAt(object.metadata, 'namespace') : '';
    const key = this.options.keyOf(namespace, name);
    if (bytes.length > LIMITS.objectBytes) {
      const named = namespace ? `${namespace}/${name}` : name;
      const message = `${named} is over the limit of 16 MiB`;
      batch.skipped.push({ key, message, isDeleted: type === 'DELETED' });
    } else {
      // Skips are applied after a batch's changes, so an earlier skip of this key must be dropped.
      if (batch.skipped.length > 0) batch.skipped = batch.skipped.filter((one) => one.key !== key);
      batch.changes.push({ type, key, ...this.keptOf(object, bytes) });
    }
    return object;
  }

  /** The object and its JSON as they are cached, which is without any Secret's values. */
  private keptOf(object: KubeObject, bytes: Buffer): Pick<ObjectChange, 'object' | 'bytes'> {
    const { served } = this.options;
    if (this.isSecret) return { object, bytes: Buffer.from(JSON.stringify(object)) };
    if (!embedsSecret(served, bytes, object)) return { object, bytes };
    const hidden = withoutSecretsInJson(bytes);
    return { object: JSON.parse(hidden.toString()) as KubeObject, bytes: hidden };
  }
}

function listSplitter(unread?: UnreadFields): JsonSplitter {
  return new JsonSplitter(/"(items|rows)"\s*:\s*$/, 1, unread);
}
