import {
  contentIn,
  encodeMessage,
  fieldsOf,
  integerIn,
  type WireField,
} from '@/lib/sources/protobuf';
import type { StoreKey } from './store-layout';

/** Field numbers, from etcd's rpc.proto and kv.proto. No request here can write. */
const HEADER = { clusterId: 1, revision: 3 };
const KEY_VALUE = { key: 1, modRevision: 3, version: 4, value: 5 };
const RANGE = { key: 1, end: 2, limit: 3, revision: 4, keysOnly: 8 };
const RANGE_REPLY = { header: 1, entries: 2, more: 3 };
const TXN = { success: 2 };
const TXN_REPLY = { header: 1, responses: 3 };
const OPERATION = { range: 1 };
const WATCH = { create: 1 };
const CREATE = { key: 1, end: 2, start: 3, progressNotify: 4, previous: 6, fragment: 8 };
const WATCH_REPLY = {
  header: 1,
  created: 3,
  canceled: 4,
  compactRevision: 5,
  cancelReason: 6,
  fragment: 7,
  events: 11,
};
const EVENT = { type: 1, entry: 2, previous: 3 };

/** Includes the start and excludes the end. */
export type KeyRange = [start: StoreKey, end: StoreKey];

export interface RangeOptions {
  /** For each range. */
  limit: number;
  /** Defaults to the latest revision. */
  revision?: number;
  keysOnly?: boolean;
}

export interface Entry {
  key: StoreKey;
  /** The revision of the key's last change. */
  revision: number;
  value: Buffer;
}

/** The value of a deletion is the last that the key had, or empty if that is compacted. */
export interface StoreEvent extends Entry {
  type: 'ADDED' | 'MODIFIED' | 'DELETED';
}

export interface RangeReply {
  clusterId: string;
  /** The store's latest revision, even if an older one was read. */
  revision: number;
  ranges: { entries: Entry[]; hasMore: boolean }[];
}

export interface WatchReply {
  revision: number;
  isCreated: boolean;
  /** More events of the same answer follow. */
  isFragment: boolean;
  cancellation?: { isCompacted: boolean; reason: string };
  events: StoreEvent[];
}

/** Every key that begins with the prefix, whose last byte is never 255. */
export function rangeUnder(prefix: StoreKey): KeyRange {
  const next = String.fromCharCode(prefix.charCodeAt(prefix.length - 1) + 1);
  return [prefix, prefix.slice(0, -1) + next];
}

const bytesOf = (key: StoreKey): Buffer => Buffer.from(key, 'latin1');
const numberIn = (fields: WireField[], number: number): number => Number(integerIn(fields, number));
const innerOf = (fields: WireField[], number: number) => fieldsOf(contentIn(fields, number));

function allIn(fields: WireField[], number: number): WireField[][] {
  return fields.flatMap((one) =>
    one.number === number && one.content ? [fieldsOf(one.content)] : [],
  );
}

/** Several ranges go in one transaction, which then only reads. */
export function rangeRequest(ranges: KeyRange[], options: RangeOptions): [path: string, Buffer] {
  const requests = ranges.map(([start, end]) =>
    encodeMessage({
      [RANGE.key]: bytesOf(start),
      [RANGE.end]: bytesOf(end),
      [RANGE.limit]: options.limit,
      [RANGE.revision]: options.revision,
      [RANGE.keysOnly]: options.keysOnly,
    }),
  );
  if (requests.length === 1) return ['/etcdserverpb.KV/Range', requests[0]!];
  const operations = requests.map((request) =>
    encodeMessage({ [TXN.success]: encodeMessage({ [OPERATION.range]: request }) }),
  );
  return ['/etcdserverpb.KV/Txn', Buffer.concat(operations)];
}

export function rangeReply(message: Buffer, ranges: number): RangeReply {
  const fields = fieldsOf(message);
  const header = innerOf(fields, ranges === 1 ? RANGE_REPLY.header : TXN_REPLY.header);
  const replies =
    ranges === 1
      ? [fields]
      : allIn(fields, TXN_REPLY.responses).map((one) => innerOf(one, OPERATION.range));
  return {
    clusterId: `${integerIn(header, HEADER.clusterId)}`,
    revision: numberIn(header, HEADER.revision),
    ranges: replies.map((reply) => ({
      entries: allIn(reply, RANGE_REPLY.entries).map(entryOf),
      hasMore: numberIn(reply, RANGE_REPLY.more) !== 0,
    })),
  };
}

export function watchRequest([start, end]: KeyRange, revision: number): [path: string, Buffer] {
  const create = encodeMessage({
    [CREATE.key]: bytesOf(start),
    [CREATE.end]: bytesOf(end),
    [CREATE.start]: revision,
    [CREATE.progressNotify]: true,
    [CREATE.previous]: true,
    [CREATE.fragment]: true,
  });
  return ['/etcdserverpb.Watch/Watch', encodeMessage({ [WATCH.create]: create })];
}

export function watchReply(message: Buffer): WatchReply {
  const fields = fieldsOf(message);
  const isSet = (number: number): boolean => numberIn(fields, number) !== 0;
  const cancellation = {
    isCompacted: isSet(WATCH_REPLY.compactRevision),
    reason: contentIn(fields, WATCH_REPLY.cancelReason).toString(),
  };
  return {
    revision: numberIn(innerOf(fields, WATCH_REPLY.header), HEADER.revision),
    isCreated: isSet(WATCH_REPLY.created),
    isFragment: isSet(WATCH_REPLY.fragment),
    cancellation: isSet(WATCH_REPLY.canceled) ? cancellation : undefined,
    events: allIn(fields, WATCH_REPLY.events).map(eventOf),
  };
}

function entryOf(fields: WireField[]): Entry {
  return {
    key: contentIn(fields, KEY_VALUE.key).toString('latin1'),
    revision: numberIn(fields, KEY_VALUE.modRevision),
    value: contentIn(fields, KEY_VALUE.value),
  };
}

function eventOf(fields: WireField[]): StoreEvent {
  const entry = innerOf(fields, EVENT.entry);
  if (numberIn(fields, EVENT.type) === 0) {
    const isNew = numberIn(entry, KEY_VALUE.version) === 1;
    return { ...entryOf(entry), type: isNew ? 'ADDED' : 'MODIFIED' };
  }
  const value = contentIn(innerOf(fields, EVENT.previous), KEY_VALUE.value);
  return { ...entryOf(entry), type: 'DELETED', value };
}
