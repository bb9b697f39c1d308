import { useMemo } from 'react';
import { useConnectionStatus, useTopic, useRows } from '@/components/data/use-stream';
import { linesOfObjects } from '@/components/fleet/key-coverage';
import { type Coverage, isCurrent } from '@/lib/api/coverage';
import type { Readable, ReadableRequest } from '@/lib/api/features/access';
import type { Facets, Row, RowWindow } from '@/lib/api/window';

/**
 * A paused window keeps its rows, but its coverage stays live. Rows are marked when their cluster
 * is lost, and removed when the user loses permission to list them or signs out.
 */
export function usePausedWindow(
  { kind, q, cluster, namespace }: ReadableRequest,
  window: RowWindow | undefined,
  paused: boolean,
): RowWindow | undefined {
  const request = paused ? { kind, q, cluster, namespace } : null;
  const coverage = useRows(request && { ...request, limit: 0 }).value?.coverage;
  const readable = useTopic('readable', request).value;
  const isSignedOut = useConnectionStatus().phase === 'signed-out';
  return useMemo(() => {
    if (!paused || !window) return window;
    if (isSignedOut) return undefined;
    const kept = readable ? withinPermissions(window, readable) : window;
    return coverage ? { ...kept, coverage: worseOf(window.coverage, coverage) } : kept;
  }, [paused, window, isSignedOut, readable, coverage]);
}

/** Rows that were stale at the pause stay stale, even if their cluster recovers. So do their values. */
export function worseOf(then: Coverage, now: Coverage): Coverage {
  const earlier = new Map(then.clusters.map((line) => [line.name, line]));
  const earlierOwn = new Set(linesOfObjects(then));
  const own = new Set(linesOfObjects(now));
  const clusters = now.clusters.map((line) => {
    const before = earlier.get(line.name);
    if (!before) return line;
    const isOfKey = !own.has(line);
    const hasRecovered = isCurrent(line.state) && !isCurrent(before.state);
    return isOfKey || hasRecovered || (line.state === 'live' && !earlierOwn.has(before))
      ? before
      : line;
  });
  return { ...now, clusters, keys: then.keys, complete: then.complete && now.complete };
}

/**
 * If the user has lost access to anything that the window counts, it shrinks to the loaded rows
 * that are still allowed.
 */
function withinPermissions(window: RowWindow, { clusters }: Readable): RowWindow {
  const granted = new Map(clusters.map(({ name, namespaces }) => [name, namespaces]));
  const allows = (cluster: string, namespace: string): boolean =>
    granted.get(cluster) === 'all' || (granted.get(cluster)?.includes(namespace) ?? false);
  const rows = window.rows.filter((row) => allows(row.cluster, row.namespace));
  const counted = Object.keys(window.facets.cluster);
  const isWhole =
    rows.length === window.rows.length &&
    counted.every((name) => granted.has(name)) &&
    Object.keys(window.facets.namespace).every((one) => counted.some((name) => allows(name, one)));
  return isWhole
    ? window
    : { ...window, rows, offset: 0, total: rows.length, facets: facetsOf(rows) };
}

function facetsOf(rows: Row[]): Facets {
  const count = (valueOf: (row: Row) => string | undefined): Record<string, number> => {
    const counts = new Map<string, number>();
    for (const value of rows.map(valueOf))
      if (value) counts.set(value, (counts.get(value) ?? 0) + 1);
    return Object.fromEntries(counts);
  };
  return {
    cluster: count((row) => row.cluster),
    namespace: count((row) => row.namespace),
    health: count((row) => row.health?.status),
  };
}
