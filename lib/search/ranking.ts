import { nextTurn, TURN_MS } from '@/lib/async/event-loop';
import type { CachedKind } from '@/lib/cache/cached-kind';
import { compileOrder } from '@/lib/query/compile-order';
import type { Filter } from '@/lib/query/filter';
import { compareKeys, directionsOf, sortKeyOf, type SortKey } from '@/lib/query/order';
import { pick } from '@/lib/query/select/pick';
import { ranksBetween, slotsAtRanks } from '@/lib/query/select/sample';
import { scan, without } from '@/lib/query/select/scan';
import { resized } from '@/lib/storage/columns/column';
import type { StoredRow } from '@/lib/storage/row';
import type { Table } from '@/lib/storage/table';
import type { Tier } from './words';

/** Rows of one kind that match equally well. It is good until the table next changes. */
export interface Bucket {
  kind: CachedKind;
  score: number;
  slots: Uint32Array;
}

/** Of equal matches, what a user deploys comes before what is made from it. */
const KIND_ORDER = [
  'namespaces',
  'nodes',
  'deployments.apps',
  'statefulsets.apps',
  'daemonsets.apps',
  'cronjobs.batch',
  'services',
  'ingresses.networking.k8s.io',
  'other',
  'pods',
  'jobs.batch',
  'replicasets.apps',
];

const BY_NAME = compileOrder('name,health', []);

export interface Sought {
  kind: CachedKind;
  filters: Filter[];
  words: Tier[][];
}

/**
 * Scores the rows in turns, and then calls `read` with buckets that are right at that moment: rows
 * that changed between turns are scored again.
 */
export async function withBuckets<Result>(
  all: Sought[],
  read: (buckets: Bucket[]) => Result,
): Promise<Result> {
  const releases = all.map(({ kind }) => kind.store.holdSlots());
  try {
    const finishes: (() => Bucket[])[] = [];
    let turnEnd = performance.now() + TURN_MS;
    for (const sought of all) {
      const { table, log } = sought.kind.store;
      const sequence = log.latest;
      const steps = score(sought, table.slots().slice());
      let step = steps.next();
      for (; !step.done; step = steps.next()) {
        if (performance.now() < turnEnd) continue;
        await nextTurn();
        turnEnd = performance.now() + TURN_MS;
      }
      const scores = step.value;
      finishes.push(() => bucketsOf(sought, scores, sequence));
    }
    return read(finishes.flatMap((finish) => finish()));
  } finally {
    for (const release of releases) release();
  }
}

/** By slot: zero if the row does not match, and else its score plus one. It pauses after each scan. */
function* score({ kind, filters, words }: Sought, slots: Uint32Array): Generator<void, Uint8Array> {
  const { table } = kind.store;
  const scores = new Uint8Array(table.capacity);
  const add = (some: Uint32Array, points: number): void => {
    for (let index = 0; index < some.length; index++) scores[some[index]!]! += points;
  };
  for (const filter of filters) {
    slots = scan(table, filter, slots);
    yield;
  }
  const working = new Uint32Array(slots.length);
  for (const tiers of words) {
    // Each row goes to the first tier that it matches, so later tiers scan fewer rows.
    let rest: Uint32Array = slots.slice();
    for (const tier of tiers) {
      if (rest.length === 0) break;
      working.set(rest);
      let found = scan(table, tier.filter, working.subarray(0, rest.length));
      let points = tier.score;
      if (found.length > 0) rest = without(rest, found);
      add(found, points);
      yield;
      for (const closer of found.length > 0 ? (tier.closer ?? []) : []) {
        found = scan(table, closer.filter, found);
        add(found, closer.score - points);
        points = closer.score;
        yield;
      }
    }
    for (let index = 0; index < rest.length; index++) scores[rest[index]!] = 0;
    slots = without(slots, rest);
  }
  add(slots, 1);
  return scores;
}

function bucketsOf(sought: Sought, scores: Uint8Array, sequence: number): Bucket[] {
  const { kind } = sought;
  const { table, log } = kind.store;
  const all = table.slots();
  if (log.latest > sequence) {
    const changed = changedSince(table, sequence);
    const steps = score(sought, changed.slice());
    let step = steps.next();
    while (!step.done) step = steps.next();
    scores = resized(scores, table.capacity);
    for (const slot of changed) scores[slot] = step.value[slot]!;
  }
  const counts = new Uint32Array(256);
  for (let index = 0; index < all.length; index++) counts[scores[all[index]!]!]!++;
  const byScore = Array.from(counts, (count, points) => new Uint32Array(points > 0 ? count : 0));
  for (let index = all.length - 1; index >= 0; index--) {
    const points = scores[all[index]!]!;
    if (points > 0) byScore[points]![--counts[points]!] = all[index]!;
  }
  return byScore.flatMap((slots, points) =>
    slots.length > 0 ? [{ kind, slots, score: points - 1 }] : [],
  );
}

function changedSince(table: Table, sequence: number): Uint32Array {
  const { sequences } = table;
  const all = table.slots();
  const changed: number[] = [];
  for (let index = 0; index < all.length; index++) {
    if (sequences[all[index]!]! > sequence) changed.push(all[index]!);
  }
  return Uint32Array.from(changed);
}

function rankOf({ info: { id } }: CachedKind): number {
  return KIND_ORDER.indexOf(KIND_ORDER.includes(id) ? id : 'other');
}

/** An Event is named after its subject, and must not come before it. */
function keyOf({ kind, score }: Bucket): SortKey {
  return [Number(kind.info.resource === 'events'), -score, rankOf(kind), kind.info.id];
}

const OF_BUCKETS = Array.from({ length: 4 }, () => ({ descending: false }));

export const DIRECTIONS = [...OF_BUCKETS, ...directionsOf(BY_NAME)];

export interface RankedRow {
  kind: CachedKind;
  row: StoredRow;
  key: SortKey;
}

export function bestFirst(buckets: Bucket[]): Bucket[] {
  return buckets.toSorted((a, b) => compareKeys(OF_BUCKETS, keyOf(a), keyOf(b)));
}

/** The first so many of a bucket's rows that are still there, and the bucket without them. */
export function takeFirst(bucket: Bucket, count: number): [RankedRow[], Bucket] {
  const { table } = bucket.kind.store;
  const present = bucket.slots.filter((slot) => table.cluster.codes[slot] !== 0);
  const picked = pick(table, BY_NAME, present, 0, count);
  const slots = without(present, new Uint32Array(picked).sort());
  return [rankedRows(bucket, picked), { ...bucket, slots }];
}

function rankedRows(bucket: Bucket, slots: number[]): RankedRow[] {
  const { kind } = bucket;
  return slots
    .map((slot) => kind.store.table.read(slot))
    .map((row) => ({ kind, row, key: [...keyOf(bucket), ...sortKeyOf(BY_NAME, row)] }))
    .sort((a, b) => compareKeys(DIRECTIONS, a.key, b.key));
}

/** The rows of these ranks: by score, then kind, name, the worst health, cluster and namespace. */
export function rowsInRank(
  buckets: Bucket[],
  { from, to, stride }: { from: number; to: number; stride: number },
): RankedRow[] {
  const sampled = stride > 1 ? ranksBetween(from, to, stride) : undefined;
  let before = 0;
  return bestFirst(buckets).flatMap((bucket) => {
    const { kind, slots } = bucket;
    const { table } = kind.store;
    const ranks = sampled
      ?.map((rank) => rank - before)
      .filter((at) => at >= 0 && at < slots.length);
    const picked = ranks
      ? slotsAtRanks(table, BY_NAME, slots, ranks)
      : pick(table, BY_NAME, slots, from - before, to - before);
    before += slots.length;
    return rankedRows(bucket, picked);
  });
}
