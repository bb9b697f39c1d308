import { skipToken, useQuery } from '@tanstack/react-query';
import { useEffect, useSyncExternalStore } from 'react';
import type { CacheReport } from '@/lib/api/cache';
import type { ControllerList } from '@/lib/api/controllers';
import type { EventTypesRevision } from '@/lib/api/event-types';
import type { FleetStatus } from '@/lib/api/fleet';
import type { InterpreterList } from '@/lib/api/interpreters';
import { LIMITS } from '@/lib/api/limits';
import type { RegistryList } from '@/lib/api/registries';
import type { WindowParameters } from '@/lib/api/requests';
import type { RowWindow } from '@/lib/api/window';
import { feedQueryKey, useConnection } from './data-provider';
import { CONNECTING, type LinkStatus } from './stream-connection';
import type { Feed, Topic } from './stream-reader';

const WAITING = {};

const TOO_LONG: Feed<never> = {
  failure: { code: 'limit-exceeded', message: 'The query is over the limit of 4 KiB.' },
};

function useFeed<Value>(topic: Topic | null): Feed<Value> {
  const connection = useConnection();
  const key = topic && JSON.stringify(topic);
  useEffect(() => (key ? connection.subscribe(key) : undefined), [connection, key]);
  const { data } = useQuery<Feed<Value>>({ queryKey: feedQueryKey(key), queryFn: skipToken });
  return data ?? WAITING;
}

export function useFleet(): FleetStatus | undefined {
  return useFeed<FleetStatus>({ topic: 'fleet' }).value;
}

export function useCacheReport(): Feed<CacheReport> {
  return useFeed<CacheReport>({ topic: 'cache' });
}

export function useRegistries(): Feed<RegistryList> {
  return useFeed<RegistryList>({ topic: 'registries' });
}

export function useInterpreters(): Feed<InterpreterList> {
  return useFeed<InterpreterList>({ topic: 'interpreters' });
}

export function useControllers(): Feed<ControllerList> {
  return useFeed<ControllerList>({ topic: 'controllers' });
}

export function useEventTypesRevision(): Feed<EventTypesRevision> {
  return useFeed<EventTypesRevision>({ topic: 'event-types' });
}

export function exceedsQueryLimit(text: string): boolean {
  return new TextEncoder().encode(text).length > LIMITS.queryBytes;
}

/** A live window, or nothing for a null request. */
export function useRows(request: WindowParameters | null): Feed<RowWindow> {
  // The server would refuse the whole stream, and with it every other subscription.
  const tooLong = Object.values(request ?? {}).some(
    (value) => typeof value === 'string' && exceedsQueryLimit(value),
  );
  const feed = useFeed<RowWindow>(request && !tooLong ? { topic: 'rows', request } : null);
  return tooLong ? TOO_LONG : feed;
}

export function useLinkStatus(): LinkStatus {
  const { onStatus, getStatus } = useConnection();
  return useSyncExternalStore(onStatus, getStatus, () => CONNECTING);
}

export function useReconnect(): () => void {
  const connection = useConnection();
  return () => connection.reconnect();
}
