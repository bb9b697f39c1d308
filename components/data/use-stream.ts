import { skipToken, useQuery } from '@tanstack/react-query';
import { useEffect, useState, useSyncExternalStore } from 'react';
import type { FleetStatus } from '@/lib/api/features/fleet';
import type { LogsRequest } from '@/lib/api/features/logs';
import { LIMITS } from '@/lib/api/limits';
import type { WindowParameters } from '@/lib/api/requests';
import type { RowWindow } from '@/lib/api/window';
import type { BufferedLog } from '@/lib/formats/log-buffer';
import type { TopicName, TopicParameters, OutputOf } from '@/lib/runtime/operations';
import { topicQueryKey, useConnection } from './data-provider';
import { CONNECTING, type ConnectionStatus } from './stream-connection';
import type { Topic, TopicState } from './stream-reader';

const WAITING = {};

function useSubscription<Value>(topic: Topic | null): TopicState<Value> {
  const connection = useConnection();
  const key = topic && JSON.stringify(topic);
  useEffect(() => (key ? connection.subscribe(key) : undefined), [connection, key]);
  const { data } = useQuery<TopicState<Value>>({
    queryKey: topicQueryKey(key),
    queryFn: skipToken,
  });
  return data ?? WAITING;
}

export function useFleet(): FleetStatus | undefined {
  return useTopic('fleet', {}).value;
}

export function exceedsQueryLimit(text: string): boolean {
  return new TextEncoder().encode(text).length > LIMITS.queryBytes;
}

/** Subscribes to a live window of rows. A null request subscribes to nothing. */
export function useRows(request: WindowParameters | null): TopicState<RowWindow> {
  return useSubscription<RowWindow>(request && { topic: 'rows', request });
}

/** Subscribes to a topic. A null request subscribes to nothing. */
export function useTopic<Name extends TopicName>(
  topic: Name,
  request: TopicParameters<Name> | null,
): TopicState<OutputOf<Name>> {
  return useSubscription<OutputOf<Name>>(request && { topic, request });
}

/** Subscribes to merged logs. They resume from their last line when the stream reconnects. */
export function useLogs(request: Omit<LogsRequest, 'after' | 'isDone'>): TopicState<BufferedLog> {
  return useSubscription<BufferedLog>({ topic: 'logs', request });
}

export function useConnectionStatus(): ConnectionStatus {
  const { onStatus, getStatus } = useConnection();
  return useSyncExternalStore(onStatus, getStatus, () => CONNECTING);
}

export function useReconnect(): () => void {
  const connection = useConnection();
  return () => connection.reconnect();
}

/**
 * Returns the topic's value, or the previous one while a changed request is loading, so that
 * nothing flickers.
 */
export function useLatest<Value>({ value }: TopicState<Value>): Value | undefined {
  const [latest, setLatest] = useState(value);
  if (value && value !== latest) setLatest(value);
  return value ?? latest;
}
