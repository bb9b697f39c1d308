/** One replica's part of the fleet. A replica whose `shard` is `total` or more holds nothing. */
export interface Share {
  shard: number;
  total: number;
  by: 'uid' | 'cluster';
}

export const WHOLE: Share = { shard: 0, total: 1, by: 'uid' };

export const MOST_SHARDS = 1000;

/** 64 bits in two words, because BigInt would make hashing cost more than the rest of a row. */
type Key = [high: number, low: number];

const WORD = 2 ** 32;
const encoder = new TextEncoder();

/** FNV-1a 64 of the text's UTF-8. Its prime is 2^40 + 0x1b3. */
export function fnv1a(text: string): Key {
  const bytes = /[^\0-\x7f]/.test(text) ? encoder.encode(text) : undefined;
  let high = 0xcbf29ce4;
  let low = 0x84222325;
  for (let at = 0; at < (bytes ?? text).length; at++) {
    low = (low ^ (bytes ? bytes[at]! : text.charCodeAt(at))) >>> 0;
    const product = low * 0x1b3;
    high = (Math.imul(high, 0x1b3) + (low << 8) + Math.floor(product / WORD)) >>> 0;
    low = product >>> 0;
  }
  return [high, low];
}

/** 2862933555777941757, the multiplier of the jump hash's generator. */
const STEP_HIGH = 0x27bb2ee6;
const STEP_LOW = 0x87b0b0fd;

/** Lamping and Veach's jump hash: with one bucket more, a key stays or moves to the new one. */
export function jumpHash([high, low]: Key, buckets: number): number {
  let bucket = 0;
  for (let candidate = 0; candidate < buckets;) {
    bucket = candidate;
    const upper = (low >>> 16) * STEP_LOW;
    const lower = (low & 0xffff) * STEP_LOW + 1 + (upper % 0x10000) * 0x10000;
    const carry = Math.floor(upper / 0x10000) + Math.floor(lower / WORD);
    high = (Math.imul(high, STEP_LOW) + Math.imul(low, STEP_HIGH) + carry) >>> 0;
    low = lower >>> 0;
    candidate = Math.trunc((bucket + 1) * (2 ** 31 / ((high >>> 1) + 1)));
  }
  return bucket;
}

/** The shard of a uid is the one that kube-state-metrics gives it. */
export function shardOf(text: string, total: number): number {
  return total === 1 ? 0 : jumpHash(fnv1a(text), total);
}

export function isWhole({ shard, total }: Share): boolean {
  return shard === 0 && total === 1;
}

/** Whether this share can hold any of the cluster's objects. */
export function holdsCluster({ shard, total, by }: Share, cluster: string): boolean {
  return by === 'uid' ? shard < total : shardOf(cluster, total) === shard;
}

export function holdsObject({ shard, total, by }: Share, cluster: string, uid: string): boolean {
  return shardOf(by === 'uid' ? uid : cluster, total) === shard;
}

/** Whether everything in one share is in the other too. */
export function isWithin(share: Share, other: Share): boolean {
  if (share.shard >= share.total) return true;
  const isSameShard = share.by === other.by && share.shard === other.shard;
  return isSameShard && other.shard < other.total && share.total >= other.total;
}

/**
 * Combines an id from one shard's database with the shard's number. Without shards, the id is
 * unchanged.
 */
export function sharedId(id: number, { shard, total }: Share): number {
  return total === 1 ? id : id * MOST_SHARDS + shard;
}

/** The reverse of `sharedId`. Undefined if the id belongs to another shard. */
export function ownId(id: number, { shard, total }: Share): number | undefined {
  if (total === 1) return id;
  return id % MOST_SHARDS === shard ? Math.floor(id / MOST_SHARDS) : undefined;
}

export function shardsOf({ total }: Share): number[] {
  return Array.from({ length: total }, (_, shard) => shard);
}
