import { useQuery } from '@tanstack/react-query';
import { useEffect, useRef } from 'react';
import { getText, hasCode, urlOf } from '@/components/data/http';
import { useRows } from '@/components/data/use-stream';
import { type ClusterCoverage, isUnchecked } from '@/lib/api/coverage';
import { isApiError } from '@/lib/api/errors';
import type { Column, Row } from '@/lib/api/window';
import { parseLosslessJson } from '@/lib/kube/json';
import type { KubeObject } from '@/lib/kube/object';
import type { ObjectIdentity } from '@/lib/kube/reference';
import { escapeFieldValue } from '@/lib/kube/selectors/field-selector';

export interface Target extends ObjectIdentity {
  kind: string;
}

export interface LiveObject {
  /**
   * The last known state. It is kept after a deletion or an error, but dropped if the user may no
   * longer read it.
   */
  object: KubeObject | undefined;
  error: Error | null;
  row: Row | undefined;
  /** The stream has not yet said whether there is a row. */
  isRowAwaited: boolean;
  columns: Column[];
  cluster: ClusterCoverage | undefined;
  retry: () => void;
}

/**
 * An object that the user may not list has no row to signal its changes, so it is polled at this
 * interval.
 */
const UNLISTED_MS = 3000;

/** Fetches the full object, and again whenever its row or its cluster's state changes. */
export function useLiveObject(target: Target | null): LiveObject {
  const { kind = '', cluster = '', namespace = '', name = '' } = target ?? {};
  const { value: window, failure } = useRows(
    target && {
      kind,
      cluster: [cluster],
      namespace: namespace ? [namespace] : [],
      fieldSelector: `metadata.name=${escapeFieldValue(name)}`,
      limit: 1,
    },
  );
  const coverage = window?.coverage.clusters.find((one) => one.name === cluster);
  const isUnlisted = coverage && (coverage.cutByRights || isUnchecked(coverage));
  const { data, error, isFetching, refetch } = useQuery({
    queryKey: ['object', cluster, kind, namespace, name],
    async queryFn({ signal }) {
      const text = await getText(urlOf('/api/object', { cluster, kind, namespace, name }), signal);
      return (parseLosslessJson(text) as { object: KubeObject }).object;
    },
    enabled: target !== null,
    refetchInterval: isUnlisted ? UNLISTED_MS : false,
    gcTime: 0,
  });

  const row = window?.rows[0];
  const { uid, resourceVersion } = data?.metadata ?? {};
  const agrees = row && !error && row.uid === uid && row.resourceVersion === resourceVersion;
  const wanted = window && [row?.uid, row?.resourceVersion, coverage?.state].join();
  const asked = useRef<string>(undefined);

  // One request at a time, so that an object which changes faster than it loads is still shown.
  useEffect(() => {
    if (wanted === undefined || wanted === asked.current || isFetching) return;
    asked.current = wanted;
    if (!agrees) void refetch();
  }, [wanted, agrees, isFetching, refetch]);

  const columns = window?.columns ?? [];
  const reason = isApiError(error) ? error.detail.reason : undefined;
  const isRefused = hasCode(error, 'forbidden') || reason === 'PermissionsUnchecked';
  const object = isRefused ? undefined : data;
  const isRowAwaited = !window && !failure;
  const retry = () => void refetch();
  return { object, error, row, isRowAwaited, columns, cluster: coverage, retry };
}
