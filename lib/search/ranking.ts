import { nextTurn, SEARCHES, TURN_MS } from '@/lib/async/event-loop';
import { compileOrder } from '@/lib/query/compile/order';
import { type Expiry } from '@/lib/query/expiry';
import { anyOf, type Filter } from '@/lib/query/filter';
import { compareKeys, directionsOf, sortKeyOf, type SortKey } from '@/lib/query/order';
import type { LiveReader } from '@/lib/query/reader';
import { ranksBetween, without, stillVisible } from '@/lib/query/slots';
import type { StoredRow } from '@/lib/storage/row';
import type { Tier } from './words';

/** Rows of one kind that match equally well. It is valid until the table next changes. */
export interface Bucket {
  reader: LiveReader;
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

const BY_NAME = compileOrder('name,health');

export interface KindScan {
  reader: LiveReader;
  filters: Filter[];
  words: Tier[][];
  /** Scans of one reader that have equal meanings match the same rows, until the expiry. */
  meaning: string;
  expiry: Expiry;
}

/** Where the buckets of earlier scans are kept. */
export interface BucketMemory {
  find(scan: KindScan): Bucket[] | undefined;
  keep(scan: KindScan, buckets: Bucket[]): void;
}

/** What a row must pass to be in any bucket. */
export function filterOf({ filters, words }: KindScan): Filter {
  const ofWords = words.map((tiers) => anyOf(tiers.map(({ filter }) => filter)));
  return { type: 'all', filters: [...filters, ...ofWords] };
}

/**
 * Scores the rows in steps that let other requests run, and then calls `read` with buckets that are
 * right at that moment. Rows that changed between steps are scored again.
 */
export async function withBuckets<Result>(
  all: KindScan[],
  read: (buckets: Bucket[]) => Result,
  memory?: BucketMemory,
): Promise<Result> {
  const releases = all.map(({ reader }) => reader.holdSlots());
  try {
    const scored = new Map<KindScan, Scored>();
    let turnEnd = performance.now() + TURN_MS;
    for (;;) {
      // What is known of one kind may lapse while another is being scored.
      const known = all.map((scan) => (scored.has(scan) ? undefined : memory?.find(scan)));
      const unknown = all.filter((scan, at) => !known[at] && !scored.has(scan));
      if (unknown.length === 0)
        return read(
          all.flatMap((scan, at) => known[at] ?? finish(scan, scored.get(scan)!, memory)),
        );
      for (const scan of unknown) {
        const sequence = scan.reader.objectLog.latest;
        const rowSequence = scan.reader.rowLog.latest;
        const steps = score(scan, scan.reader.select().slice());
        let step = steps.next();
        for (; !step.done; step = steps.next()) {
          if (performance.now() < turnEnd) continue;
          await nextTurn(SEARCHES);
          turnEnd = performance.now() + TURN_MS;
        }
        scored.set(scan, { scores: step.value, sequence, rowSequence });
      }
    }
  } finally {
    for (const release of releases) release();
  }
}

interface Scored {
  scores: Uint8Array;
  /** The places in the kind's two logs at which the scoring began. */
  sequence: number;
  rowSequence: number;
}

function finish(
  scan: KindScan,
  { scores, sequence, rowSequence }: Scored,
  memory?: BucketMemory,
): Bucket[] {
  const { objectLog, rowLog } = scan.reader;
  const buckets = bucketsOf(scan, scores, sequence);
  // Rows that only an enricher has changed meanwhile are not scored again.
  if (rowLog.latest - rowSequence === objectLog.latest - sequence) memory?.keep(scan, buckets);
  return buckets;
}

/** By slot: zero if the row does not match, and else its score plus one. It pauses after each scan. */
function* score(
  { reader, filters, words }: KindScan,
  slots: Uint32Array,
): Generator<void, Uint8Array> {
  const scores = new Uint8Array(reader.slotCount);
  const add = (some: Uint32Array, points: number): void => {
    for (let index = 0; index < some.length; index++) scores[some[index]!]! += points;
  };
  for (const filter of filters) {
    slots = reader.narrow(slots, filter);
    yield;
  }
  const working = new Uint32Array(slots.length);
  for (const tiers of words) {
    // Each row goes to the first tier that it matches, so later tiers scan fewer rows.
    let rest: Uint32Array = slots.slice();
    for (const tier of tiers) {
      if (rest.length === 0) break;
      let found = reader.narrow(rest, tier.filter, working);
      let points = tier.score;
      // Where all pass, `found` is `rest` itself, and this leaves its slots as they are.
      if (found.length > 0) rest = without(rest, found);
      add(found, points);
      yield;
      for (const closer of found.length > 0 ? (tier.closer ?? []) : []) {
        found = reader.narrow(found, closer.filter, working);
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

function bucketsOf(scans: KindScan, scores: Uint8Array, sequence: number): Bucket[] {
  const { reader } = scans;
  const all = reader.select();
  if (reader.objectLog.latest > sequence) {
    const changed = changedSince(reader, sequence);
    const steps = score(scans, changed.slice());
    let step = steps.next();
    while (!step.done) step = steps.next();
    if (scores.length < reader.slotCount) {
      const longer = new Uint8Array(reader.slotCount);
      longer.set(scores);
      scores = longer;
    }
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
    slots.length > 0 ? [{ reader, slots, score: points - 1 }] : [],
  );
}

function changedSince(reader: LiveReader, sequence: number): Uint32Array {
  const all = reader.select();
  const changed: number[] = [];
  for (let index = 0; index < all.length; index++) {
    if (reader.sequenceOf(all[index]!) > sequence) changed.push(all[index]!);
  }
  return Uint32Array.from(changed);
}

function rankOf(id: string): number {
  return KIND_ORDER.indexOf(KIND_ORDER.includes(id) ? id : 'other');
}

/** An Event is named after the object that it is about, and must not rank above it. */
function keyOf({ reader: { kind }, score }: Bucket): SortKey {
  return [Number(kind.resource === 'events'), -score, rankOf(kind.id), kind.id];
}

const OF_BUCKETS = Array.from({ length: 4 }, () => ({ descending: false }));

export const DIRECTIONS = [...OF_BUCKETS, ...directionsOf(BY_NAME)];

export interface RankedRow {
  reader: LiveReader;
  row: StoredRow;
  key: SortKey;
}

export function bestFirst(buckets: Bucket[]): Bucket[] {
  return buckets.toSorted((a, b) => compareKeys(OF_BUCKETS, keyOf(a), keyOf(b)));
}

/**
 * Takes the first `count` of a bucket's rows that still exist, and returns the rest as a bucket.
 */
export function takeFirst(bucket: Bucket, count: number): [RankedRow[], Bucket] {
  const present = stillVisible(bucket.reader, bucket.slots);
  const picked = bucket.reader.pick(BY_NAME, present, 0, count);
  const slots = without(present, new Uint32Array(picked).sort());
  return [rankedRows(bucket, picked), { ...bucket, slots }];
}

function rankedRows(bucket: Bucket, slots: number[]): RankedRow[] {
  const { reader } = bucket;
  return slots
    .map((slot) => reader.get(slot))
    .map((row) => ({ reader, row, key: [...keyOf(bucket), ...sortKeyOf(BY_NAME, row)] }))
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
    const { reader, slots } = bucket;
    const ranks = sampled
      ?.map((rank) => rank - before)
      .filter((at) => at >= 0 && at < slots.length);
    const picked = ranks
      ? reader.pickRanks(BY_NAME, slots, ranks)
      : reader.pick(BY_NAME, slots, from - before, to - before);
    before += slots.length;
    return rankedRows(bucket, picked);
  });
}
