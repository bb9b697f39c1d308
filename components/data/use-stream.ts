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

/** Subscribes, and returns the options of the query that the stream writes to. */
function useTopicQuery(topic: Topic | null) {
  const connection = useConnection();
  const key = topic && JSON.stringify(topic);
  useEffect(() => (key ? connection.subscribe(key) : undefined), [connection, key]);
  return { queryKey: topicQueryKey(key), queryFn: skipToken } as const;
}

function useSubscription<Value>(topic: Topic | null): TopicState<Value> {
  return useQuery<TopicState<Value>>(useTopicQuery(topic)).data ?? WAITING;
}

const FLEET: Topic = { topic: 'fleet', request: {} };

export function useFleet(): FleetStatus | undefined {
  return useSubscription<FleetStatus>(FLEET).value;
}

/** One fact about the fleet. Its status changes often, but this renders only when the fact does. */
export function useFleetValue<Value extends string | number | boolean>(
  pick: (fleet: FleetStatus) => Value,
): Value | undefined {
  const select = ({ value }: TopicState<FleetStatus>) => value && pick(value);
  return useQuery({ ...useTopicQuery(FLEET), select }).data;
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
