import type { Caller } from '@/lib/access/caller';
import { ApiError } from '@/lib/api/errors';
import type {
  Changes,
  WrittenObject,
  PageOptions,
  Selectors,
  WatchOptions,
  CachedObject,
} from '@/lib/gateway/reads/cache';
import { objectAt, type OwnCache } from '@/lib/gateway/reads/own-cache';
import { ResourceRead, type ListState, type ReadSpec } from '@/lib/gateway/reads/resource-read';
import { filterOf } from '@/lib/gateway/reads/selection';
import { withRows } from '@/lib/gateway/reads/table-rows';
import { unpacker } from '@/lib/gateway/reads/unpacker';
import type { Position } from '@/lib/gateway/wire/resource-version';
import { StatusError } from '@/lib/gateway/wire/status';
import { matches } from '@/lib/query/filter';
import type { Readers } from '@/lib/query/readers';
import {
  readPart,
  streamPart,
  type Ask,
  type StreamPart,
  type Part,
  type ScatterGather,
} from '@/lib/scatter/scatter-gather';

/** A StatusError on its way to the replica that answers the client. */
export interface Refused {
  refusal: ConstructorParameters<typeof StatusError>;
}

export type Key = [cluster: string, key: string];

export interface OpenedList {
  position: Position;
  size: number;
  /** The snapshot's id. A continue token is this id, a hyphen and a position. */
  id: string;
  from: number;
  /** The keys of the next rows, up to the limit. */
  keys: Key[];
}

type RowsRequest = Selectors &
  Pick<PageOptions, 'rows'> & { token: string; count: number; isLast: boolean };
type Asked<Request> = Request & { spec: ReadSpec };
type WithListState<Answer> = (Answer & { listState: ListState }) | Refused;

/** Runs the parts of a request to /k8s in the shards. */
export type GatewayParts = Ask<ReturnType<typeof partsOf>>;

const EVENTS_PER_FRAME = 200;

export function unlessRefused<Answer extends object>(answer: Answer | Refused): Answer {
  if ('refusal' in answer) throw new StatusError(...answer.refusal);
  return answer;
}

function refused(error: unknown): Refused {
  if (!(error instanceof StatusError)) throw error;
  return { refusal: [error.code, error.message, error.details] };
}

/** Returns a function that gives objects the JSON of their bodies. */
function packer(): <One extends CachedObject>(cached: One[]) => One[] {
  const bytesOf = unpacker();
  return (cached) => cached.map((one) => ({ ...one, body: bytesOf(one.body).toString() }));
}

export function registerParts(
  shards: ScatterGather,
  readers: Readers,
  own: OwnCache,
): GatewayParts {
  return shards.register('k8s', partsOf(readers, own), undefined);
}

/** What each shard does for a request to /k8s. */
function partsOf(readers: Readers, own: OwnCache) {
  // The asking replica has accepted the request, so if this one cannot, it is behind and the
  // request is not at fault.
  const openRead = (spec: ReadSpec, caller: Caller): Promise<ResourceRead> =>
    ResourceRead.open(readers, caller, spec).catch((error: unknown) => {
      throw error instanceof StatusError ? new ApiError('unavailable', error.message) : error;
    });

  function part<Request, Answer>(
    work: (read: ResourceRead, request: Request) => Promise<Answer & { listState?: ListState }>,
  ): Part<Asked<Request>, WithListState<Answer>, unknown> {
    return readPart(async (request, caller) => {
      const read = await openRead(request.spec, caller);
      return work(read, request).then(
        (answer) => ({ ...answer, listState: answer.listState ?? read.listState() }),
        refused,
      );
    });
  }

  function stream<Request, Frame>(
    work: (read: ResourceRead, request: Request, signal: AbortSignal) => AsyncIterable<Frame>,
  ): StreamPart<Asked<Request>, Frame | Refused, unknown> {
    return streamPart(async function* (request, caller, _, signal) {
      const read = await openRead(request.spec, caller);
      try {
        yield* work(read, request, signal);
      } catch (error) {
        yield refused(error);
      }
    });
  }

  return {
    position: part(async (read, { version }: { version: string }) => {
      return { position: (await own.position(read, version)).position };
    }),
    find: part(async (read, { version }: { version: string }) => {
      return { found: packer()((await own.find(read, version)).found) };
    }),
    /** Of these keys, the objects that are there now and match. */
    present: part(async (read, request: Selectors & { keys: Key[] }) => {
      const reader = read.reader();
      const filter = filterOf(read, reader, request);
      const slots = request.keys.flatMap(([cluster, key]) => {
        const slash = key.indexOf('/');
        return (
          reader.find({ cluster, namespace: key.slice(0, slash), name: key.slice(slash + 1) }) ?? []
        );
      });
      const matching = slots.filter((slot) => matches(filter, reader.get(slot)));
      return { found: packer()(matching.map((slot) => objectAt(reader, slot))) };
    }),
    open: part(
      async (read, options: PageOptions): Promise<OpenedList & { listState: ListState }> => {
        const [list, from] = await own.open(read, options);
        const { snapshot, listState } = list;
        const { epoch, sequence, size } = snapshot;
        const next = [...snapshot.batches(from, Math.min(from + options.limit, size))].flat();
        const keys = next.map(({ cluster, key }): Key => [cluster, key]);
        own.continuations.keep(list, from);
        return { position: { epoch, sequence }, size, id: list.id, from, keys, listState };
      },
    ),
    rows: stream(async function* (
      read,
      { token, count, isLast, rows, ...selectors }: RowsRequest,
    ): AsyncGenerator<CachedObject[]> {
      const [list, from] = await own.open(read, { ...selectors, continueToken: token });
      if (isLast) own.continuations.finish(list);
      const pack = packer();
      for (const batch of withRows(list.snapshot.batches(from, from + count), read, { rows }))
        yield pack(batch);
    }),
    watch: stream(async function* (read, options: WatchOptions, signal): AsyncGenerator<Changes> {
      const changes = own.watch(read, options, signal);
      const pack = packer();
      for await (const { events, bookmarkAt } of changes) {
        while (events.length > EVENTS_PER_FRAME)
          yield { events: pack(events.splice(0, EVENTS_PER_FRAME)) };
        yield { events: pack(events), bookmarkAt };
      }
    }),
    written: readPart(async (written: WrittenObject) => (await own.readYourWrite(written)) ?? null),
  };
}
