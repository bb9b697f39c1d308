import { setImmediate } from 'node:timers/promises';
import { jitter } from '@/lib/async/backoff';
import type { KubeRequest } from '@/lib/gateway/request';
import { jsonAnswer, type Answer } from '@/lib/gateway/wire/answer';
import { readOptionsOf } from '@/lib/gateway/wire/read-options';
import { formatVersion, type Position } from '@/lib/gateway/wire/resource-version';
import type { ResourceRoute } from '@/lib/gateway/wire/route';
import { StatusError } from '@/lib/gateway/wire/status';
import type { WatchEvent } from './cache';
import { chunksOf } from './chunks';
import { Copier } from './copier';
import { presenterOf, openRead } from './selection';

const LONGEST_WATCH_MS = 3600_000;
const BOOKMARK_MS = 60_000;
const EVENTS_PER_TURN = 100;

const END_OF_EVENT = Buffer.from('}\n');

function eventOf(type: string, object: Buffer): Buffer[] {
  return [Buffer.from(`{"type":"${type}","object":`), object, END_OF_EVENT];
}

/**
 * Sends the changes of every cluster in the cache's own order, so a client that has one version has
 * had all before it.
 */
export async function watch(request: KubeRequest, route: ResourceRoute): Promise<Answer> {
  try {
    return await open(request, route);
  } catch (error) {
    // The error is sent as an event inside the stream, as an API server does.
    if (!(error instanceof StatusError) || error.code !== 410) throw error;
    return jsonAnswer(failureOf(error));
  }
}

async function open(request: KubeRequest, route: ResourceRoute): Promise<Answer> {
  const { cache, signal } = request;
  const { clock } = request.readers;
  const options = readOptionsOf(request.query, true);
  const { resourceVersion, sendsInitialEvents, allowsBookmarks } = options;
  request.admitStream();
  const read = await openRead(request, route, 'watch');
  const presenter = presenterOf(request, read);
  const copier = new Copier(request, read, presenter.form);

  const whole = { ...options, limit: 0, continueToken: '', isExact: false };
  const isInitial = sendsInitialEvents ?? ['', '0'].includes(resourceVersion);
  const page = isInitial ? await cache.page(read, whole, signal) : undefined;
  const { position: from, completeness } = page ?? (await cache.position(read, resourceVersion));
  completeness.refuseUnlisted();
  if (page?.size === 0) completeness.refuseEmptiness();
  const lifeMs = options.timeoutSeconds * 1000 || jitter(LONGEST_WATCH_MS);
  const changes = cache.watch(read, { ...options, from, lifeMs }, signal);

  const bookmark = (position: Position, annotations?: Record<string, string>): Buffer => {
    const metadata = { resourceVersion: formatVersion(position), annotations };
    return Buffer.concat(eventOf('BOOKMARK', presenter.bookmark(metadata)));
  };

  async function* written(events: WatchEvent[]): AsyncGenerator<Buffer> {
    for (let at = 0; at < events.length; at += EVENTS_PER_TURN) {
      const parts: Buffer[] = [];
      for (const event of events.slice(at, at + EVENTS_PER_TURN)) {
        const { type } = event;
        const copy =
          type === 'DELETED' ? copier.copy(event) : await copier.whole(event, type === 'MODIFIED');
        if (copy) parts.push(...eventOf(type, presenter.single(copy)));
      }
      yield Buffer.concat(parts);
      await setImmediate();
    }
  }

  async function* stream(): AsyncGenerator<Buffer> {
    if (page) yield* chunksOf(page, copier, (copy) => eventOf('ADDED', presenter.single(copy)));
    if (sendsInitialEvents && allowsBookmarks)
      yield bookmark(from, { 'k8s.io/initial-events-end': 'true' });

    let bookmarkDue = clock.now() + BOOKMARK_MS;
    let unmarked: Position | undefined;
    for await (const { events, bookmarkAt } of changes) {
      yield* written(events);
      unmarked = allowsBookmarks ? bookmarkAt : undefined;
      if (!unmarked || clock.now() < bookmarkDue) continue;
      yield bookmark(unmarked);
      bookmarkDue = clock.now() + BOOKMARK_MS;
      unmarked = undefined;
    }
    if (unmarked) yield bookmark(unmarked);
  }
  return jsonAnswer(withFailure(stream()), completeness.warnings());
}

async function* withFailure(events: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  try {
    yield* events;
  } catch (error) {
    if (!(error instanceof StatusError)) throw error;
    yield failureOf(error);
  }
}

function failureOf({ status }: StatusError): Buffer {
  return Buffer.concat(eventOf('ERROR', Buffer.from(JSON.stringify(status))));
}
