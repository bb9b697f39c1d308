import pLimit from 'p-limit';
import { isRemoval } from '@/lib/actions/attempt';
import { sentenceOf } from '@/lib/actions/refusals';
import type { Remote } from '@/lib/actions/remote';
import { isCurrent } from '@/lib/api/coverage';
import type { ActionTarget, ActionType } from '@/lib/api/features/actions';
import { LIMITS } from '@/lib/api/limits';
import { rowsRequest, type RowsRequest } from '@/lib/api/requests';
import type { Row, RowWindow } from '@/lib/api/window';
import { groupByKey } from '@/lib/kube/group-by';
import { listAt, textAt, valueAt, type KubeObject } from '@/lib/kube/object';
import { escapeFieldValue } from '@/lib/kube/selectors/field-selector';
import { ROLLED_OUT_KINDS, SCALED_KINDS } from '@/lib/kube/workloads';
import type { WaveHealth } from './waves';

const READS_AT_ONCE = 16;

export interface HealthSources {
  remoteOf(cluster: string): Pick<Remote, 'find' | 'hasSubresource'>;
  readWindow(request: RowsRequest): Promise<RowWindow>;
}

/** One awaited object, and what has been learnt of it. */
interface Subject {
  target: ActionTarget;
  /**
   * The object as its cluster had it after the write, once its controller had seen that generation.
   * An older row says nothing of the write.
   */
  seen?: { uid?: string; resourceVersion?: string; awaitsStatus: boolean };
  isGone?: boolean;
  hasHealth?: boolean;
  problem?: string;
}

/**
 * Returns a function that looks at the health of objects that have been written. Health comes from
 * their rows, so it is the one that the tables show, with Lua rules and from every shard.
 */
export function healthProbe(
  type: ActionType,
  targets: ActionTarget[],
  sources: HealthSources,
): () => Promise<WaveHealth> {
  const subjects = targets.map((target): Subject => {
    const { cluster, namespace, job } = target;
    const isOfJob = type === 'trigger' && job;
    return { target: isOfJob ? { cluster, kind: 'jobs.batch', namespace, name: job } : target };
  });
  const limit = pLimit(READS_AT_ONCE);
  return async () => {
    const unseen = subjects.filter(({ seen, isGone }) => !seen && !isGone);
    await limit.map(unseen, async (subject) => {
      subject.problem = await readFromCluster(type, subject, sources).catch(unreadable);
    });
    const groups = groupByKey(
      subjects.filter(({ seen }) => seen),
      ({ target }) => JSON.stringify([target.cluster, target.kind]),
    );
    await limit.map(groups.values(), (group) =>
      readFromRows(type, group, sources).catch((error: unknown) => {
        for (const subject of group) subject.problem = unreadable(error);
      }),
    );
    return {
      problems: subjects.flatMap(({ target: { name, cluster }, problem }) =>
        problem ? `${name} in ${cluster} ${problem}` : [],
      ),
      unhealthy: targets.filter((_, index) => subjects[index]!.problem),
      summary: summaryOf(subjects),
    };
  };
}

function unreadable(error: unknown): string {
  return `cannot be checked. ${sentenceOf(error)}`;
}

function summaryOf(subjects: Subject[]): string {
  const gone = subjects.filter(({ isGone }) => isGone).length;
  const healthy = subjects.filter(({ hasHealth }) => hasHealth).length;
  const others = subjects.length - gone - healthy;
  const counted = (count: number, one: string, many: string): string[] =>
    count === 0 ? [] : [count === 1 ? `1 object ${one}.` : `${count} objects ${many}.`];
  return [
    ...counted(healthy, 'is healthy', 'are healthy'),
    ...counted(gone, 'is gone', 'are gone'),
    ...counted(
      others,
      'has no health, and only had to exist',
      'have no health, and only had to exist',
    ),
  ].join(' ');
}

/** Returns the object's problem, if it has one. */
async function readFromCluster(
  type: ActionType,
  subject: Subject,
  { remoteOf }: HealthSources,
): Promise<string | undefined> {
  const { target } = subject;
  const remote = remoteOf(target.cluster);
  const live = await remote.find(target);
  const isThere = live && (!target.uid || live.metadata.uid === target.uid);
  if (isRemoval(type)) {
    subject.isGone = !isThere;
    return isThere ? 'is not gone yet.' : undefined;
  }
  if (!isThere) return 'no longer exists.';
  const { uid, resourceVersion, generation = 0 } = live.metadata;
  if (observedGenerationOf(target.kind, live) < generation) {
    return `waits for its controller to see generation ${generation}.`;
  }
  const awaitsStatus = !live.status && remote.hasSubresource(target.kind, 'status');
  subject.seen = { uid, resourceVersion, awaitsStatus };
  return undefined;
}

/** NaN if the object does not say. A Lua rule need not look at this, so it is checked here. */
function observedGenerationOf(kind: string, object: KubeObject): number {
  const ready = listAt(object, 'status', 'conditions').find(
    (one) => textAt(one, 'type') === 'Ready',
  );
  const observed =
    valueAt(ready, 'observedGeneration') ?? valueAt(object, 'status', 'observedGeneration');
  const alwaysSays = ROLLED_OUT_KINDS.includes(kind) || SCALED_KINDS.includes(kind);
  return Number(observed ?? (alwaysSays ? 0 : NaN));
}

/** Sets the problem of each of these objects, which are of one kind in one cluster. */
async function readFromRows(
  type: ActionType,
  group: Subject[],
  { readWindow }: HealthSources,
): Promise<void> {
  const { cluster, kind, name } = group[0]!.target;
  const isOneName = group.every(({ target }) => target.name === name);
  const ofKind = rowsRequest.parse({ kind, cluster, limit: 0 });
  const request = {
    ...ofKind,
    namespace: [...new Set(group.map(({ target }) => target.namespace))].filter(Boolean),
    fieldSelector: isOneName ? `metadata.name=${escapeFieldValue(name)}` : '',
    limit: LIMITS.windowRows,
  };
  const rows = new Map<string | undefined, Row>();
  let doubt: string | undefined;
  for (let offset = 0, total = 1; offset < total; offset += LIMITS.windowRows) {
    const window = await readWindow({ ...request, offset });
    for (const row of window.rows) rows.set(row.uid, row);
    doubt ??= doubtAbout(window);
    total = window.total;
  }
  // A new custom resource has no health until it has a status. Its peers show that one will come.
  const expectsHealth =
    group.some(({ seen }) => seen!.awaitsStatus) &&
    Object.values((await readWindow(ofKind)).facets.health).some((count) => count > 0);

  for (const subject of group) {
    const { uid, resourceVersion = '', awaitsStatus } = subject.seen!;
    const row = rows.get(uid);
    subject.hasHealth = Boolean(row?.health);
    if (doubt) subject.problem = doubt;
    else if (!row || !isAtLeast(row.resourceVersion, resourceVersion)) {
      subject.problem = 'has not been seen in its new state.';
      subject.seen = undefined;
    } else if (!row.health && awaitsStatus && expectsHealth) subject.problem = 'has no status yet.';
    else subject.problem = healthProblem(type, kind, row);
  }
}

function doubtAbout({ kind, coverage: { clusters, rules } }: RowWindow): string | undefined {
  const { state = 'absent', message = '' } = clusters[0] ?? {};
  if (!isCurrent(state)) {
    return `cannot be checked, because ${kind} are ${state} there${message && `: ${message}`}.`;
  }
  if (rules && rules.reason !== 'RuleUnused') return 'waits for its health rule to be evaluated.';
  return undefined;
}

/** Versions that are not numbers can only be equal. */
function isAtLeast(version: string, least: string): boolean {
  const areNumbers = /^\d+$/.test(version) && /^\d+$/.test(least);
  return areNumbers ? BigInt(version) >= BigInt(least) : version === least;
}

function healthProblem(type: ActionType, kind: string, { health }: Row): string | undefined {
  if (!health || health.status === 'Healthy') return undefined;
  // A paused rollout has not tried the change. Anything else is suspended because someone wants that.
  const isUntried = ROLLED_OUT_KINDS.includes(kind) && type !== 'suspend';
  if (health.status === 'Suspended' && !isUntried) return undefined;
  return `is ${health.status}${health.message && ` (${health.message})`}.`;
}
