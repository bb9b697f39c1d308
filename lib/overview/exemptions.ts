import type { Coverage } from '@/lib/api/coverage';
import { oneOf } from '@/lib/query/filter';
import { type KindReader, type Rows, fieldOf } from '@/lib/query/reader';
import type { ShardResults } from '@/lib/scatter/shard-results';
import { traitField } from '@/lib/storage/row';
import { rowsWhere, type KindReaders } from './rows';

/*
 * Some rows look broken, and only another object shows that they are not: a failed pod whose Job
 * went on to succeed, or a pending claim whose class waits for a consumer. That object may be in
 * another shard, so the shards first name what they need, and then look it up for each other.
 */

export const STORAGE_CLASSES = 'storageclasses.storage.k8s.io';

export const MAY_BE_EXEMPT = ['pods', 'jobs.batch', 'persistentvolumeclaims'];

/** An object as text: the JSON of its cluster, its namespace and `Kind/name`. */
export type Related = string;

/** For each related object: the rows that depend on it and failed before this time are no problem. */
export type Exemptions = [object: Related, until: number][];

export interface Lookups {
  owners: Related[];
  /** The classes of pending claims, and the claims themselves as their Events name them. */
  classes: Related[];
  /** The pods of a run that was started by hand do not name its CronJob. Only their Job does. */
  runs: [job: Related, cronJob: Related][];
}

export interface LookupResults {
  found: Exemptions;
  classCoverage: Coverage | undefined;
}

const NEVER = 0;
const ALWAYS = Number.MAX_SAFE_INTEGER;

/** This bounds the size of a request to a peer. The failures of further owners stay listed. */
const MOST_OWNERS = 20_000;

const AWAITED_CLASS = traitField('awaitedClass').id;

function relatedTo(rows: Rows, slot: number, subject: string): Related {
  return JSON.stringify([
    rows.column('cluster').read(slot),
    rows.column('namespace').read(slot),
    subject,
  ]);
}

function partsOf(object: Related): [cluster: string, namespace: string, subject: string] {
  return JSON.parse(object) as [string, string, string];
}

/** A failed pod or Job never runs again, so its row cannot show a recovery. */
function hasFailedPermanently(reader: KindReader, slot: number): boolean {
  if (reader.kind.id === 'jobs.batch') return reader.column('health').read(slot) === 'Degraded';
  return (
    reader.kind.id === 'pods' && reader.sharedColumn('field:status.phase').read(slot) === 'Failed'
  );
}

/**
 * The objects whose state can show that this row is not a problem, such as the Job of a failed pod.
 */
function dependenciesOf(reader: KindReader, slot: number): Related[] {
  const awaited = reader.sharedColumn(AWAITED_CLASS).read(slot);
  if (awaited) {
    const claim = relatedTo(
      reader,
      slot,
      `persistentvolumeclaim/${reader.column('name').read(slot)}`,
    );
    return [
      JSON.stringify([reader.column('cluster').read(slot), '', `StorageClass/${awaited}`]),
      claim,
    ];
  }
  const workload = reader.sharedColumn('workload').read(slot);
  if (!workload || !hasFailedPermanently(reader, slot)) return [];
  // An operator's database stays Healthy when its backup Job fails, so only a later run excuses
  // that failure.
  if (reader.kind.id === 'jobs.batch' && !workload.startsWith('CronJob/')) return [];
  return [workload, reader.sharedColumn('owner').read(slot)!].map((one) =>
    relatedTo(reader, slot, one),
  );
}

export function lookupsOf(kinds: KindReaders): Lookups {
  const pods = kinds.get('pods')!;
  const jobs = kinds.get('jobs.batch')!;
  const claims = kinds.get('persistentvolumeclaims')!;
  const failedJobs = [...rowsWhere(jobs, 'health:degraded')];
  const neededBy = (reader: KindReader, slots: Iterable<number>): Related[] => [
    ...new Set([...slots].flatMap((slot) => dependenciesOf(reader, slot))),
  ];
  const failedPods = pods.select(oneOf('field:status.phase', ['Failed']));
  return {
    owners: [...neededBy(jobs, failedJobs), ...neededBy(pods, failedPods)],
    classes: neededBy(claims, claims.select({ type: 'test', field: AWAITED_CLASS, test: Boolean })),
    runs: failedJobs.flatMap((slot) => {
      const [cronJob] = dependenciesOf(jobs, slot);
      const job = relatedTo(jobs, slot, `Job/${jobs.column('name').read(slot)}`);
      return cronJob ? [[job, cronJob]] : [];
    }),
  };
}

export function mergeLookups(all: Lookups[]): Lookups {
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
export function lookUpIn(kinds: KindReaders, objects: Related[]): LookupResults {
  const all = [...kinds.values()];
  const found = objects.flatMap((object): Exemptions => {
    const [cluster, namespace, subject] = partsOf(object);
    const [kindName, name = ''] = subject.split('/');
    return all
      .filter(({ kind }) => kind.kind === kindName)
      .flatMap((reader): Exemptions => {
        const slot = reader.find({ cluster, namespace, name });
        return slot === undefined ? [] : [[object, exemptUntil(reader, slot)]];
      });
  });
  return {
    found: [...found, ...waitingClaims(kinds.get('events')!, new Set(objects))],
    classCoverage: kinds.get(STORAGE_CLASSES)?.coverage(),
  };
}

/** A user who may not read StorageClasses can still read the Event that a waiting claim gets. */
function waitingClaims(events: KindReader, asked: Set<Related>): Exemptions {
  const objects = events.column(fieldOf(events, 'object'));
  return Array.from(rowsWhere(events, 'reason:WaitForFirstConsumer'), (slot) =>
    relatedTo(events, slot, `${objects.read(slot)}`),
  ).flatMap((claim): Exemptions => (asked.has(claim) ? [[claim, ALWAYS]] : []));
}

function exemptUntil(reader: KindReader, slot: number): number {
  if (reader.kind.id === STORAGE_CLASSES) {
    const mode = reader.sharedColumn(fieldOf(reader, 'volumebindingmode')).read(slot);
    return mode === 'WaitForFirstConsumer' ? ALWAYS : NEVER;
  }
  if (reader.kind.id === 'cronjobs.batch') {
    return Date.parse(reader.sharedColumn(traitField('lastSuccess').id).read(slot) ?? '') || NEVER;
  }
  return reader.column('health').read(slot) === 'Healthy' ? ALWAYS : NEVER;
}

export function exemptionsOf(
  { classes, runs }: Lookups,
  results: ShardResults<LookupResults>,
): Exemptions {
  // Where kinds of several groups share a name, each must agree.
  const until = new Map(results.parts.flatMap(({ found }) => found).sort((a, b) => b[1] - a[1]));
  for (const [job, cronJob] of runs) until.set(job, until.get(cronJob) ?? NEVER);
  // While classes are syncing, the coverage says so, and no claim is called stuck.
  const { clusters } = results.cover((part) => part.classCoverage);
  const syncing = new Set(
    clusters.filter((one) => one.state === 'syncing').map(({ name }) => name),
  );
  for (const one of classes) if (syncing.has(partsOf(one)[0])) until.set(one, ALWAYS);
  return [...until].filter(([, time]) => time !== NEVER);
}

export function isExempt(
  reader: KindReader,
  slot: number,
  exemptions: ReadonlyMap<Related, number>,
): boolean {
  if (exemptions.size === 0) return false;
  const since = reader.column('healthSince').read(slot) || NEVER;
  return dependenciesOf(reader, slot).some((object) => since < (exemptions.get(object) ?? NEVER));
}
