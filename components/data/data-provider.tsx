import { MutationCache, QueryCache, QueryClient, QueryClientProvider } from '@tanstack/react-query';
import { createContext, type ReactNode, use, useEffect, useState } from 'react';
import { isApiError } from '@/lib/api/errors';
import { gcTimeOf } from './cache-time';
import { hasCode } from './http';
import { StreamConnection } from './stream-connection';

const ConnectionContext = createContext<StreamConnection | null>(null);

const SIGN_OUT_CHANNEL = 'fleetglass-sign-out';

/** Tells the other tabs directly, because a hidden tab has no open stream. */
export function announceSignOut(): void {
  const channel = new BroadcastChannel(SIGN_OUT_CHANNEL);
  channel.postMessage(null);
  channel.close();
}

export function topicQueryKey(key: string | null): unknown[] {
  return ['topic', key];
}

function createClients() {
  const onError = (error: Error) => {
    if (hasCode(error, 'unauthenticated')) connection.signOut();
  };
  const queries = new QueryClient({
    queryCache: new QueryCache({ onError }),
    mutationCache: new MutationCache({ onError }),
    defaultOptions: {
      // The server often runs on this machine, so it is reachable even when the browser is offline.
      mutations: { networkMode: 'always' },
      queries: {
        networkMode: 'always',
        refetchOnWindowFocus: false,
        retry: (failures, error) => failures < 2 && !isApiError(error),
      },
    },
  });
  // A topic without subscribers goes stale, so it is not cached for a later visit.
  queries.setQueryDefaults(['topic'], { gcTime: gcTimeOf(1000), structuralSharing: false });
  const connection = new StreamConnection((key, state) => {
    queries.setQueryData(topicQueryKey(key), state);
  });
  return { queries, connection };
}

/** Provides the query cache, and the stream that writes into it while the tab is visible. */
export function DataProvider({ children }: { children: ReactNode }): ReactNode {
  const [{ queries, connection }] = useState(createClients);

  useEffect(() => {
    const follow = () => (document.hidden ? connection.release() : connection.wake());
    const listening = new AbortController();
    document.addEventListener('visibilitychange', follow, listening);
    window.addEventListener('focus', follow, listening);
    window.addEventListener('online', follow, listening);
    const signOuts = new BroadcastChannel(SIGN_OUT_CHANNEL);
    signOuts.onmessage = () => connection.signOut();
    const stopListening = connection.onStatus(() => {
      if (connection.getStatus().phase !== 'open') return;
      void queries.invalidateQueries({ predicate: ({ state }) => state.status === 'error' });
    });
    follow();
    return () => {
      listening.abort();
      signOuts.close();
      stopListening();
      connection.release();
    };
  }, [connection, queries]);

  return (
    <QueryClientProvider client={queries}>
      <ConnectionContext value={connection}>{children}</ConnectionContext>
    </QueryClientProvider>
  );
}

export function useConnection(): StreamConnection {
  const connection = use(ConnectionContext);
  if (!connection) throw new Error('This component must be inside a DataProvider.');
  return connection;
}
