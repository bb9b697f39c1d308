import { countOf } from '@/components/ui/format';
import type {
  ActionTarget,
  DrainProgress,
  RunLine,
  TargetPreview,
  TargetResult,
  WaveProgress,
} from '@/lib/api/features/actions';
import { targetKey } from '@/lib/api/values/actions';
import { groupByKey } from '@/lib/kube/group-by';

/**
 * One target and its state, which is `chosen` before the dry run, `waiting` while it is queued in a
 * run, and `draining` while its pods are evicted.
 */
export interface Line extends Omit<TargetPreview, 'state'>, Pick<TargetResult, 'staysCordoned'> {
  key: string;
  state: 'chosen' | 'waiting' | 'draining' | TargetPreview['state'] | TargetResult['outcome'];
  /** It halted its wave, and no later run has found it healthy. */
  isUnhealthy?: boolean;
}

export function chosenLine(target: ActionTarget): Line {
  return {
    key: targetKey(target),
    target,
    state: 'chosen',
    message: '',
    changes: [],
    warnings: [],
  };
}

export function isSettled({ state }: Line): boolean {
  return state === 'done' || state === 'unchanged';
}

export function nodesLeftCordoned(lines: Line[]): ActionTarget[] {
  return lines.filter(({ staysCordoned }) => staysCordoned).map(({ target }) => target);
}

/** A refused dry run returns no revisions, so each line keeps the ones that it had. */
export function checkedLines(items: TargetPreview[], before: Line[]): Line[] {
  const known = new Map(before.map(({ key, revisions }) => [key, revisions]));
  return items.map((item) => {
    const key = targetKey(item.target);
    return { key, revisions: known.get(key), ...item };
  });
}

/** The lines after some more of a run's answer. */
export function withNews(lines: Line[], news: RunLine[]): Line[] {
  const ofTargets = news.flatMap<TargetResult | DrainProgress>((one) =>
    'outcome' in one ? one : 'progress' in one ? one.progress : [],
  );
  const byKey = groupByKey(ofTargets, ({ target }) => targetKey(target));
  return lines.map((line) =>
    (byKey.get(line.key) ?? []).reduce(
      (now, one) => ('outcome' in one ? withResult(now, one) : withProgress(now, one)),
      line,
    ),
  );
}

/** The lines after news of the wave that has these clusters. */
export function withHealth(
  lines: Line[],
  clusters: string[],
  { state, unhealthy }: WaveProgress,
): Line[] {
  if (state !== 'healthy' && !unhealthy) return lines;
  const keys = new Set(unhealthy?.map(targetKey));
  return lines.map((line) =>
    clusters.includes(line.target.cluster) ? { ...line, isUnhealthy: keys.has(line.key) } : line,
  );
}

function withResult(line: Line, result: TargetResult): Line {
  const { outcome, message, warnings = [], staysCordoned } = result;
  const added = warnings.filter((one) => !line.warnings.some((old) => old.message === one.message));
  return {
    ...line,
    state: outcome,
    message,
    staysCordoned,
    warnings: [...line.warnings, ...added],
  };
}

/** The first progress of a drain replaces what its dry run foresaw. */
function withProgress(line: Line, { message, pods }: DrainProgress): Line {
  const earlier = line.state === 'draining' ? (line.pods ?? []) : [];
  const byName = new Map([...earlier, ...pods].map((pod) => [`${pod.namespace}/${pod.name}`, pod]));
  return { ...line, state: 'draining', message, warnings: [], pods: [...byName.values()] };
}

/** The target, with leave to take over the fields that its line shows as conflicts. */
export function takingOver({ target, conflicts }: Line): ActionTarget {
  return conflicts
    ? { ...target, fingerprints: conflicts.map(({ fingerprint }) => fingerprint) }
    : target;
}

export function withState(lines: Line[], from: Line['state'][], change: Partial<Line>): Line[] {
  return lines.map((line) => (from.includes(line.state) ? { ...line, ...change } : line));
}

export function describeTargets(targets: ActionTarget[]): string {
  const names = new Set(targets.map(({ name }) => name));
  const clusters = new Set(targets.map(({ cluster }) => cluster));
  const what = names.size === 1 ? targets[0]!.name : countOf(targets.length, 'object');
  return `${what} in ${clusters.size === 1 ? targets[0]!.cluster : countOf(clusters.size, 'cluster')}`;
}
