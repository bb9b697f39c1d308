import type { ClusterCoverage } from '@/lib/api/coverage';
import type { Clock } from '@/lib/async/clock';

export type Status = Omit<ClusterCoverage, 'name'>;

/** A status whose `since` is the present moment unless it is given. */
export type StatusUpdate = Omit<Status, 'since'> & Partial<Pick<Status, 'since'>>;

export const LIVE: StatusUpdate = { state: 'live', message: '' };

export const NOT_SERVED: StatusUpdate = {
  state: 'absent',
  reason: 'NotServed',
  message: 'it does not serve this kind',
};

export const NOT_CACHED: StatusUpdate = {
  state: 'uncached',
  reason: 'NotCached',
  message: 'not cached',
};

export const PAUSED: StatusUpdate = {
  state: 'paused',
  reason: 'Paused',
  message: 'paused; nothing is sent',
};

export function newStatus(update: StatusUpdate, clock: Clock): Status {
  return { ...update, since: update.since ?? new Date(clock.now()).toISOString() };
}

/**
 * The status after an update, which is the same object if nothing has changed. `since` is kept for
 * as long as the state is, even if the cause changes, unless a poll has brought newer rows.
 */
export function advance(current: Status, update: StatusUpdate, clock: Clock): Status {
  const isNewPoll = update.polled && update.since !== current.since;
  if (current.state !== update.state || isNewPoll) return newStatus(update, clock);
  const isSame =
    current.reason === update.reason &&
    current.message === update.message &&
    current.listed === update.listed;
  return isSame ? current : { ...update, since: current.since };
}

/** The status of a reflector that is current. `note` says why it polls, if it does. */
export function liveStatus(note: string): StatusUpdate {
  return note ? { state: 'live', reason: 'Polling', message: note } : LIVE;
}

/** The status of a reflector that polls, and whose last list is too old to count as live. */
export function outdatedStatus(note: string, listedAt: number): StatusUpdate {
  const since = new Date(listedAt).toISOString();
  return { state: 'stale', reason: 'Polling', message: note, since, polled: true };
}

/** "a, b, c and 4 more". */
export function listSome(items: string[], most = 3): string {
  const rest = items.length > most ? ` and ${items.length - most} more` : '';
  return items.slice(0, most).join(', ') + rest;
}
