import type { Caller } from '@/lib/access/caller';
import { ApiError } from '@/lib/api/errors';
import type { Fleet } from '@/lib/cache/fleet';
import type {
  Changes,
  Echo,
  PageOptions,
  Selectors,
  WatchOptions,
} from '@/lib/gateway/reads/cache';
import { heldAt, type OwnCache } from '@/lib/gateway/reads/own-cache';
import { Reading, type Standing, type Subject } from '@/lib/gateway/reads/reading';
import { filterOf } from '@/lib/gateway/reads/selection';
import type { Held } from '@/lib/gateway/reads/snapshot';
import { unpacker } from '@/lib/gateway/reads/unpacker';
import type { Position } from '@/lib/gateway/wire/resource-version';
import { StatusError } from '@/lib/gateway/wire/status';
import { matches } from '@/lib/query/filter';
import type { Flows, Gather, ScatterGather } from '@/lib/scatter/scatter-gather';

/** A StatusError on its way to the replica that answers the client. */
export interface Refused {
  refusal: ConstructorParameters<typeof StatusError>;
}

export type Key = [cluster: string, key: string];

export interface OpenedList {
  position: Position;
  size: number;
  /** Its token is the id, a hyphen and a place. */
  id: string;
  from: number;
  /** Of the next rows, up to the limit. */
  keys: Key[];
}

type Asked<Request> = Request & { subject: Subject };
type Part<Request, Answer> = Gather<Asked<Request>, (Answer & { standing: Standing }) | Refused>;

/** What each shard does for a request to /k8s. */
export interface Parts {
  position: Part<{ version: string }, { position: Position }>;
  find: Part<{ version: string }, { found: Held[] }>;
  /** Of these keys, the objects that are there now and match. */
  present: Part<Selectors & { keys: Key[] }, { found: Held[] }>;
  open: Part<PageOptions, OpenedList>;
  rows: Flows<
    Asked<Selectors & { token: string; count: number; isLast: boolean }>,
    Held[] | Refused
  >;
  watch: Flows<Asked<WatchOptions>, Changes | Refused>;
  echo: Gather<Echo, Position | null>;
}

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
function packer(): <One extends Held>(held: One[]) => One[] {
  const bytesOf = unpacker();
  return (held) => held.map((one) => ({ ...one, body: bytesOf(one.body).toString() }));
}

export function registerParts(fleet: Fleet, own: OwnCache, shards: ScatterGather): Parts {
  // The asking replica has opened it, so one that cannot is behind, and the request not at fault.
  const readingOf = (subject: Subject, caller: Caller): Promise<Reading> =>
    Reading.open(fleet, caller, subject).catch((error: unknown) => {
      throw error instanceof StatusError ? new ApiError('unavailable', error.message) : error;
    });

  function part<Request, Answer>(
    name: string,
    work: (reading: Reading, request: Request) => Promise<Answer & { standing?: Standing }>,
  ): Part<Request, Answer> {
    return shards.read(`k8s-${name}`, async (request: Asked<Request>, caller) => {
      const reading = await readingOf(request.subject, caller);
      return work(reading, request).then(
        (answer) => ({ ...answer, standing: answer.standing ?? reading.standing }),
        refused,
      );
    });
  }

  function flow<Request, Frame>(
    name: string,
    work: (reading: Reading, request: Request, signal: AbortSignal) => AsyncIterable<Frame>,
  ): Flows<Asked<Request>, Frame | Refused> {
    return shards.flow(`k8s-${name}`, async function* (request: Asked<Request>, caller, signal) {
      const reading = await readingOf(request.subject, caller);
      try {
        yield* work(reading, request, signal);
      } catch (error) {
        yield refused(error);
      }
    });
  }

  return {
    position: part('position', async (reading, { version }) => {
      return { position: (await own.position(reading, version)).position };
    }),
    find: part('find', async (reading, { version }) => {
      return { found: packer()((await own.find(reading, version)).found) };
    }),
    present: part('present', async (reading, request) => {
      const { kind } = reading;
      const filter = filterOf(reading, request);
      const there = request.keys.flatMap((key) => heldAt(kind, ...key) ?? []);
      const matching = there.filter(({ slot }) => matches(filter, kind.store.table.read(slot)));
      return { found: packer()(matching.map(({ held }) => held)) };
    }),
    open: part('open', async (reading, options) => {
      const [list, from] = await own.open(reading, options);
      const { snapshot, standing } = list;
      const { epoch, sequence, size } = snapshot;
      const next = [...snapshot.batches(from, Math.min(from + options.limit, size))].flat();
      const keys = next.map(({ cluster, key }): Key => [cluster, key]);
      const [id] = own.continuations.keep(list, from).split('-');
      return { position: { epoch, sequence }, size, id: id!, from, keys, standing };
    }),
    rows: flow('rows', async function* (reading, { token, count, isLast, ...selectors }) {
      const [list, from] = await own.open(reading, { ...selectors, continueToken: token });
      if (isLast) own.continuations.finish(list);
      const pack = packer();
      for (const batch of list.snapshot.batches(from, from + count)) yield pack(batch);
    }),
    watch: flow('watch', async function* (reading, options, signal) {
      const changes = own.watch(reading, options, signal);
      const pack = packer();
      for await (const { events, vouchedFor } of changes) {
        while (events.length > EVENTS_PER_FRAME)
          yield { events: pack(events.splice(0, EVENTS_PER_FRAME)) };
        yield { events: pack(events), vouchedFor };
      }
    }),
    echo: shards.read('k8s-echo', async (echo: Echo) => (await own.echo(echo)) ?? null),
  };
}
