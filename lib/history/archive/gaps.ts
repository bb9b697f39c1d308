import type { Gap } from '@/lib/api/features/changes';
import { DEFAULT_KINDS } from '@/lib/clusters/default-kinds';
import type { Delivery, Loss, ArchiveQuery } from '@/lib/history/protocol';
import { kindId } from '@/lib/kube/reference';
import { compareText } from '@/lib/kube/text';
import type { Statements } from './statements';

/** Losses of one cause that lie closer together than this are one. */
const JOIN_MS = 60_000;
const MOST_GAPS = 200;

interface Span {
  cluster: string;
  began: number;
  ended: number | null;
}

type Missed = Span & Pick<Gap, 'cause' | 'kinds'>;

const ALIKE_MS = 5000;

/** The watches of one cluster notice its loss, or its return, within about this time. */
export const NOTICE_MS = 1000;
const NOT_WATCHED = 'not watched';
const SHARD_GONE = 'a shard that recorded part of it was removed';

const endOf = ({ ended }: Pick<Span, 'ended'>): number => ended ?? Number.MAX_SAFE_INTEGER;

/**
 * What is stored is when each cluster was watched, and a gap is whatever lies between. So a crash,
 * or a machine that was off, leaves its gap with nothing having to be written.
 */
export class GapStore {
  /** By cluster and kind, in order. Every read needs them all, and they seldom change. */
  private watches: Map<string, Map<string, Span[]>> | undefined;

  constructor(private readonly sql: Statements) {}

  /** The watches were changed by something other than this class. */
  forget(): void {
    this.watches = undefined;
  }

  /** Ends the watches that an earlier process left open, at the time of its last heartbeat. */
  recover(): void {
    this.forget();
    this.sql.run(`UPDATE watches SET ended = max(began, coalesce((SELECT at FROM pulse), 0))
      WHERE ended IS NULL`);
  }

  note({ at, shards, transitions, losses }: Omit<Delivery, 'detectedChanges'>): void {
    if (transitions.length > 0) this.forget();
    for (const { watch, at: time, isWatched } of transitions) {
      const end =
        'UPDATE watches SET ended = max(began, ?) WHERE cluster = ? AND kind = ? AND ended IS NULL';
      this.sql.run(end, time, ...watch);
      if (isWatched) this.sql.run('INSERT INTO watches VALUES (?, ?, ?, NULL)', ...watch, time);
    }
    for (const loss of losses) this.noteLoss(loss);
    const [last] = this.sql.all<{ shards: number }>('SELECT shards FROM pulse');
    if (last && shards < last.shards)
      this.noteLoss({ cluster: '', from: 0, to: at, cause: SHARD_GONE });
    this.sql.run('INSERT OR REPLACE INTO pulse VALUES (1, ?, ?)', at, shards);
  }

  noteLoss({ cluster, from, to, cause }: Loss): void {
    const join = `UPDATE losses SET began = min(began, ?), ended = max(ended, ?)
      WHERE cluster = ? AND cause = ? AND ended >= ? AND began <= ?`;
    if (this.sql.run(join, from, to, cluster, cause, from - JOIN_MS, to + JOIN_MS).changes > 0)
      return;
    this.sql.run('INSERT INTO losses VALUES (?, ?, ?, ?)', cluster, from, to, cause);
  }

  /** Newest first. Clusters that share a gap, to a few seconds, share its line. */
  find(question: ArchiveQuery, from: number, ownedKinds: Set<string>): Gap[] {
    const { clusters, kind, until } = question;
    const bounds = [from, until ?? Number.MAX_SAFE_INTEGER];
    const within = '(ended IS NULL OR ended >= ?) AND began <= ?';
    const watches = (this.watches ??= this.readWatches());
    const isInView = kindsInView(question, ownedKinds);
    const found = clusters.flatMap((cluster): Missed[] => {
      const byKind = watches.get(cluster) ?? new Map<string, Span[]>();
      const gapsOf = (one: string): Missed[] =>
        between(cluster, byKind.get(one) ?? [], from, until);
      const whole = gapsOf(kind);
      if (kind) return whole;
      const own: Missed[] = [];
      for (const one of new Set([...question.defaultKinds, ...byKind.keys()])) {
        if (one === '' || !isInView(one)) continue;
        for (const gap of gapsOf(one)) {
          if (!whole.some((all) => covers(all, gap))) own.push({ ...gap, kinds: [one] });
        }
      }
      return [...whole, ...byKinds(own)];
    });
    for (const loss of this.sql.all<Missed>(`SELECT * FROM losses WHERE ${within}`, ...bounds)) {
      const hit = clusters.filter((name) => loss.cluster === '' || loss.cluster === name);
      found.push(
        ...hit.map((cluster) => ({ ...loss, cluster, began: Math.max(loss.began, from) })),
      );
    }
    return grouped(found);
  }

  private readWatches(): Map<string, Map<string, Span[]>> {
    const watches = new Map<string, Map<string, Span[]>>();
    const query = 'SELECT * FROM watches ORDER BY kind, cluster, began';
    for (const span of this.sql.all<Span & { kind: string }>(query)) {
      const byKind = watches.get(span.cluster) ?? new Map<string, Span[]>();
      watches.set(span.cluster, byKind);
      if (!byKind.get(span.kind)?.push(span)) byKind.set(span.kind, [span]);
    }
    return watches;
  }
}

/** The times from `from` to `to` that lie in none of the watches, which are in order. */
function between(cluster: string, watches: Span[], from: number, to: number | undefined): Missed[] {
  const gaps: Missed[] = [];
  const cause = NOT_WATCHED;
  let reached = from;
  for (const { began, ended } of watches) {
    if (began > (to ?? Infinity)) break;
    if (began > reached) gaps.push({ cluster, began: reached, ended: began, cause });
    reached = Math.max(reached, ended ?? Infinity);
  }
  if (reached < (to ?? Infinity)) gaps.push({ cluster, began: reached, ended: to ?? null, cause });
  return gaps;
}

/** Whether a gap of the whole cluster already says what that of one kind does. */
function covers(whole: Span, part: Span): boolean {
  return whole.began - NOTICE_MS <= part.began && endOf(part) - NOTICE_MS <= endOf(whole);
}

const isAlike = (one: Omit<Span, 'cluster'>, other: Omit<Span, 'cluster'>): boolean =>
  Math.abs(endOf(one) - endOf(other)) < ALIKE_MS && Math.abs(one.began - other.began) < ALIKE_MS;

/** Joins one cluster's gaps of single kinds where they are alike. */
function byKinds(gaps: Missed[]): Missed[] {
  const joined: Missed[] = [];
  for (const gap of gaps) {
    const alike = joined.find((one) => isAlike(one, gap));
    if (!alike) joined.push(gap);
    else {
      alike.kinds = [...new Set([...alike.kinds!, ...gap.kinds!])].sort();
      alike.began = Math.min(alike.began, gap.began);
      if (endOf(gap) > endOf(alike)) alike.ended = gap.ended;
    }
  }
  return joined;
}

/** The gaps of several shards, with those that are alike on one line. */
export function mergeGaps(gaps: Gap[]): Gap[] {
  const spans = gaps.flatMap(({ clusters, from, to, ...rest }) => {
    const began = Date.parse(from);
    const ended = to === null ? null : Date.parse(to);
    return clusters.map((cluster) => ({ cluster, began, ended, ...rest }));
  });
  const joined: typeof spans = [];
  const order = (one: (typeof spans)[number]): string =>
    `${one.cause}\n${one.kinds}\n${one.cluster}`;
  for (const span of spans.sort((a, b) => compareText(order(a), order(b)) || a.began - b.began)) {
    const last = joined.at(-1);
    if (!last || order(last) !== order(span) || span.began > (last.ended ?? Infinity))
      joined.push(span);
    else
      last.ended =
        last.ended === null || span.ended === null ? null : Math.max(last.ended, span.ended);
  }
  return grouped(joined);
}

function grouped(spans: Missed[]): Gap[] {
  const groups: (Omit<Missed, 'cluster'> & Pick<Gap, 'clusters'>)[] = [];
  for (const span of spans.toSorted((a, b) => endOf(b) - endOf(a))) {
    const alike = groups
      .slice(-20)
      .find(
        (one) =>
          one.cause === span.cause &&
          isAlike(one, span) &&
          `${one.kinds}` === `${span.kinds}` &&
          !one.clusters.includes(span.cluster),
      );
    if (!alike) groups.push({ ...span, clusters: [span.cluster] });
    else
      Object.assign(alike, { began: Math.min(alike.began, span.began) }).clusters.push(
        span.cluster,
      );
  }
  const text = (time: number): string => new Date(time).toISOString();
  return groups.slice(0, MOST_GAPS).map(({ clusters, kinds, began, ended, cause }) => ({
    clusters: clusters.sort(),
    kinds,
    from: text(began),
    to: ended === null ? null : text(ended),
    cause,
  }));
}

/** The kind of each built-in workload, and those that it makes. Any other owner may make anything. */
const WORKLOAD_KINDS = new Map([
  ['Deployment', ['deployments.apps', 'replicasets.apps', 'pods']],
  ['ReplicaSet', ['replicasets.apps', 'pods']],
  [
    'StatefulSet',
    ['statefulsets.apps', 'controllerrevisions.apps', 'persistentvolumeclaims', 'pods'],
  ],
  ['DaemonSet', ['daemonsets.apps', 'controllerrevisions.apps', 'pods']],
  ['CronJob', ['cronjobs.batch', 'jobs.batch', 'pods']],
  ['Job', ['jobs.batch', 'pods']],
]);

const CLUSTER_SCOPED = new Set(DEFAULT_KINDS.filter(({ namespaced }) => !namespaced).map(kindId));

/** Returns a test of whether the watch of a kind can find something that the query would show. */
function kindsInView(question: ArchiveQuery, ownedKinds: Set<string>): (kind: string) => boolean {
  const { workload, types, namespaces } = question;
  const made = WORKLOAD_KINDS.get(workload.split('/')[0]!);
  return (kind) => {
    if (kind === 'events') return types.length === 0 || types.includes('warning');
    if (types.length > 0 && types.every((type) => type === 'warning')) return false;
    if (namespaces.length > 0 && CLUSTER_SCOPED.has(kind)) return false;
    // An owner reference can tie an object of any kind to a workload.
    return !made || made.includes(kind) || ownedKinds.has(kind);
  };
}
