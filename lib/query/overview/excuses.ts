import type { Coverage } from '@/lib/api/coverage';
import { oneOf } from '@/lib/query/filter';
import { provesAbsence } from '@/lib/query/kind-slice';
import type { Gathered } from '@/lib/query/split/gathered';
import { traitField } from '@/lib/storage/row';
import type { Slice } from './slice';

/*
 * Some rows look broken, and only another object shows that they are not: a failed pod whose Job
 * went on to succeed, or a pending claim whose class waits for a consumer. That object may be in
 * another shard, so the shards first name what they need, and then look it up for each other.
 */

export const STORAGE_CLASSES = 'storageclasses.storage.k8s.io';

export const MAY_BE_EXCUSED = ['pods', 'jobs.batch', 'persistentvolumeclaims'];

/** An object as text: the JSON of its cluster, its namespace and `Kind/name`. */
export type Related = string;

/** For each related object: the rows that depend on it and began before this time are no problem. */
export type Excuses = [object: Related, until: number][];

export interface Needs {
  owners: Related[];
  classes: Related[];
  /** The pods of a run that was started by hand do not name its CronJob. Only their Job does. */
  runs: [job: Related, cronJob: Related][];
}

export interface Findings {
  found: Excuses;
  classCoverage: Coverage | undefined;
}

const [NEVER, ALWAYS] = [0, Number.MAX_SAFE_INTEGER];

/** It bounds a question to a peer. The failures of further owners stay listed. */
const MOST_OWNERS = 20_000;

const AWAITED_CLASS = traitField('awaitedClass').id;

function relatedTo({ table }: Slice, slot: number, subject: string): Related {
  return JSON.stringify([table.cluster.read(slot), table.namespace.read(slot), subject]);
}

function partsOf(object: Related): [cluster: string, namespace: string, subject: string] {
  return JSON.parse(object) as [string, string, string];
}

/** A failed pod or Job never runs again, so its row cannot show a recovery. */
function hasFailedForGood(slice: Slice, slot: number): boolean {
  if (slice.id === 'jobs.batch') return slice.table.health.read(slot) === 'Degraded';
  return slice.id === 'pods' && slice.shared('field:status.phase').read(slot) === 'Failed';
}

/** The objects that can show a row to be no problem. */
function dependenciesOf(slice: Slice, slot: number): Related[] {
  const awaited = slice.shared(AWAITED_CLASS).read(slot);
  if (awaited)
    return [JSON.stringify([slice.table.cluster.read(slot), '', `StorageClass/${awaited}`])];
  const workload = slice.shared('workload').read(slot);
  if (!workload || !hasFailedForGood(slice, slot)) return [];
  return [workload, slice.shared('owner').read(slot)!].map((one) => relatedTo(slice, slot, one));
}

export function needsOf(slices: Map<string, Slice>): Needs {
  const [pods, jobs] = [slices.get('pods')!, slices.get('jobs.batch')!];
  const claims = slices.get('persistentvolumeclaims')!;
  const failedJobs = [...jobs.where('health:degraded')];
  const neededBy = (slice: Slice, slots: Iterable<number>): Related[] => [
    ...new Set([...slots].flatMap((slot) => dependenciesOf(slice, slot))),
  ];
  const failedPods = pods.select(oneOf('field:status.phase', ['Failed']));
  return {
    owners: [...neededBy(jobs, failedJobs), ...neededBy(pods, failedPods)],
    classes: neededBy(claims, claims.select({ type: 'test', field: AWAITED_CLASS, test: Boolean })),
    runs: failedJobs.flatMap((slot) => {
      const [cronJob] = dependenciesOf(jobs, slot);
      const job = relatedTo(jobs, slot, `Job/${jobs.table.name.read(slot)}`);
      return cronJob ? [[job, cronJob]] : [];
    }),
  };
}

export function mergeNeeds(all: Needs[]): Needs {
  const distinct = (name: 'owners' | 'classes'): Related[] => [
    ...new Set(all.flatMap((one) => one[name])),
  ];
  return {
    owners: distinct('owners').slice(0, MOST_OWNERS),
    classes: distinct('classes'),
    runs: all.flatMap(({ runs }) => runs),
  };
}

/** What this replica's share has of these objects. */
export function findingsOf(slices: Map<string, Slice>, objects: Related[]): Findings {
  const all = [...slices.values()];
  const found = objects.flatMap((object): Excuses => {
    const [cluster, namespace, subject] = partsOf(object);
    const [kindName, name = ''] = subject.split('/');
    return all
      .filter(({ view }) => view.kind.info.kind === kindName)
      .flatMap((slice): Excuses => {
        const slot = slice.find({ cluster, namespace, name });
        return slot === undefined ? [] : [[object, excusesUntil(slice, slot)]];
      });
  });
  return { found, classCoverage: slices.get(STORAGE_CLASSES)?.view.coverage };
}

function excusesUntil(slice: Slice, slot: number): number {
  if (slice.id === STORAGE_CLASSES) {
    const mode = slice.shared(slice.fieldOf('volumebindingmode')).read(slot);
    return mode === 'WaitForFirstConsumer' ? ALWAYS : NEVER;
  }
  if (slice.id === 'cronjobs.batch') {
    return Date.parse(slice.shared(traitField('lastSuccess').id).read(slot) ?? '') || NEVER;
  }
  return slice.table.health.read(slot) === 'Healthy' ? ALWAYS : NEVER;
}

export function excusesOf({ classes, runs }: Needs, findings: Gathered<Findings>): Excuses {
  const until = new Map(findings.parts.flatMap(({ found }) => found));
  for (const [job, cronJob] of runs) until.set(job, until.get(cronJob) ?? NEVER);
  // A claim whose class cannot be read most likely waits. If a pod needs it, that pod is listed.
  const { clusters } = findings.cover((part) => part.classCoverage);
  const known = new Set(clusters.filter(provesAbsence).map(({ name }) => name));
  for (const one of classes)
    if (!until.has(one) && !known.has(partsOf(one)[0])) until.set(one, ALWAYS);
  return [...until].filter(([, time]) => time !== NEVER);
}

export function isExcused(
  slice: Slice,
  slot: number,
  excuses: ReadonlyMap<Related, number>,
): boolean {
  if (excuses.size === 0) return false;
  return dependenciesOf(slice, slot).some((object) => {
    const began = Math.min(slice.numbers('created')[slot]!, slice.numbers('healthSince')[slot]!);
    return (began || NEVER) < (excuses.get(object) ?? NEVER);
  });
}
