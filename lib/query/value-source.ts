import {
  type Coverage,
  coverageOf,
  isAwaited,
  isCurrent,
  isSyncing,
  type KeyCoverage,
} from '@/lib/api/coverage';
import type { Filter } from './filter';

/** Where one query gets values that rows do not have from the start: a field path, a join or usage. */
export interface ValueSource {
  /** Sources of one reader that have equal keys give the same values. It covers the caller's permissions. */
  readonly key: string;
  /** The rows whose values are known. Any other matches neither a term nor its negation. */
  readonly known: Filter;
  /** Starts what provides the values, or keeps it running. */
  start(): void;
  /** It rises when values have changed without an entry in the row log. */
  revision(): number;
  /** Where values are missing or old at this moment. */
  gaps(): KeyCoverage[];
}

export function revisionOf(sources: Iterable<ValueSource>): number {
  return [...sources].reduce((sum, source) => sum + source.revision(), 0);
}

/** One gap for each cause, with the clusters that have it. */
export function gapsByCause(
  key: string,
  clusters: string[],
  causeIn: (cluster: string) => Pick<KeyCoverage, 'reason' | 'message'> | undefined,
): KeyCoverage[] {
  const gaps = new Map<string, KeyCoverage>();
  for (const cluster of clusters) {
    const cause = causeIn(cluster);
    if (!cause) continue;
    if (!gaps.has(cause.message)) gaps.set(cause.message, { key, ...cause, clusters: [] });
    gaps.get(cause.message)!.clusters.push(cluster);
  }
  return [...gaps.values()];
}

/** The gaps of the `decisive` sources leave rows out or misplace them, so they change the clusters' lines too. */
export function withGaps(
  coverage: Coverage,
  decisive: ValueSource[],
  shown: ValueSource[],
): Coverage {
  const current = new Set(
    coverage.clusters.filter(({ state }) => isCurrent(state)).map(({ name }) => name),
  );
  // The line of a cluster that is not current says enough.
  const gapsOf = (source: ValueSource): KeyCoverage[] =>
    source.gaps().flatMap((gap) => {
      if (gap.reason === 'FieldNotFound') return isSyncing(coverage) ? [] : gap;
      if (isAwaited(gap)) return gap;
      const clusters = gap.clusters.filter((name) => current.has(name));
      return clusters.length > 0 ? { ...gap, clusters } : [];
    });
  const cutting = decisive.flatMap(gapsOf).map((gap): KeyCoverage => ({ ...gap, decisive: true }));
  const keys = [...cutting, ...shown.flatMap(gapsOf)];
  if (keys.length === 0) return coverage;

  const gapIn = new Map<string, KeyCoverage>();
  for (const gap of cutting) {
    for (const name of gap.clusters) if (isAwaited(gap) || !gapIn.has(name)) gapIn.set(name, gap);
  }
  const clusters = coverage.clusters.map((line) => {
    const gap = current.has(line.name) ? gapIn.get(line.name) : undefined;
    if (!gap || (line.state === 'partial' && !isAwaited(gap))) return line;
    const { name, since } = line;
    const { reason, message } = gap;
    const state = isAwaited(gap) ? ('syncing' as const) : ('partial' as const);
    return {
      name,
      state,
      reason,
      message,
      since,
      ...(reason === 'KeyNotPermitted' && { cutByRights: true as const }),
    };
  });
  return withKeys({ ...coverage, ...coverageOf(clusters) }, keys);
}

/** An answer is not complete while values that it shows are on their way or old. */
export function withKeys(coverage: Coverage, keys: KeyCoverage[]): Coverage {
  if (keys.length === 0) return coverage;
  const isLacking = keys.some((gap) => isAwaited(gap) || gap.reason === 'UsageOutdated');
  return { ...coverage, complete: coverage.complete && !isLacking, keys };
}
