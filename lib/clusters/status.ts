import type { ClusterCoverage, ClusterState } from '@/lib/api/coverage';

export type Status = Omit<ClusterCoverage, 'name'>;

export function newStatus(state: ClusterState, message = ''): Status {
  return { state, message, since: new Date().toISOString() };
}

export function unselectedStatus(message: string): Status {
  return { ...newStatus('uncached', message), unselected: true };
}

/** The next status. `since` stands for as long as the state does, even if the cause changes, unless a poll has brought newer rows. */
export function advance(current: Status, next: Status): Status {
  if (current.state !== next.state || (next.polled && next.since !== current.since)) return next;
  const isSame = current.message === next.message && current.listed === next.listed;
  return isSame ? current : { ...next, since: current.since };
}

/** "a, b, c and 4 more". */
export function listSome(items: string[], most = 3): string {
  const rest = items.length > most ? ` and ${items.length - most} more` : '';
  return items.slice(0, most).join(', ') + rest;
}
