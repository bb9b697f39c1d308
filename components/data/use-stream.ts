import { skipToken, useQuery } from '@tanstack/react-query';
import { useEffect, useSyncExternalStore } from 'react';
import type { FleetStatus } from '@/lib/api/features/fleet';
import type { LogsRequest } from '@/lib/api/features/logs';
import { LIMITS } from '@/lib/api/limits';
import type { WindowParameters } from '@/lib/api/requests';
import type { RowWindow } from '@/lib/api/window';
import type { HeldLog } from '@/lib/formats/log-buffer';
import type { TopicName, TopicParameters, OutputOf } from '@/lib/runtime/operations';
import { feedQueryKey, useConnection } from './data-provider';
import { CONNECTING, type LinkStatus } from './stream-connection';
import type { Feed, Topic } from './stream-reader';

const WAITING = {};

function useFeed<Value>(topic: Topic | null): Feed<Value> {
  const connection = useConnection();
  const key = topic && JSON.stringify(topic);
  useEffect(() => (key ? connection.subscribe(key) : undefined), [connection, key]);
  const { data } = useQuery<Feed<Value>>({ queryKey: feedQueryKey(key), queryFn: skipToken });
  return data ?? WAITING;
}

export function useFleet(): FleetStatus | undefined {
  return useTopic('fleet', {}).value;
}

export function exceedsQueryLimit(text: string): boolean {
  return new TextEncoder().encode(text).length > LIMITS.queryBytes;
}

/** Subscribes to a live window of rows. A null request subscribes to nothing. */
export function useRows(request: WindowParameters | null): Feed<RowWindow> {
  return useFeed<RowWindow>(request && { topic: 'rows', request });
}

/** Subscribes to a topic. A null request subscribes to nothing. */
export function useTopic<Name extends TopicName>(
  topic: Name,
  request: TopicParameters<Name> | null,
): Feed<OutputOf<Name>> {
  return useFeed<OutputOf<Name>>(request && { topic, request });
}

/** Subscribes to merged logs. They resume from their last line when the stream reconnects. */
export function useLogs(request: Omit<LogsRequest, 'after' | 'isDone'>): Feed<HeldLog> {
  return useFeed<HeldLog>({ topic: 'logs', request });
}

export function useLinkStatus(): LinkStatus {
  const { onStatus, getStatus } = useConnection();
  return useSyncExternalStore(onStatus, getStatus, () => CONNECTING);
}

export function useReconnect(): () => void {
  const connection = useConnection();
  return () => connection.reconnect();
}
