import type { Caller } from '@/lib/access/caller';
import { ApiError } from '@/lib/api/errors';
import { HEARTBEAT_MS } from '@/lib/api/sockets';
import { onAbort } from '@/lib/async/lifetime';
import type { SocketChannel } from '@/lib/operations/socket-channel';
import type { Session, SessionOptions, Sessions } from './sessions';

/** It is checked at each heartbeat, so a sign-in that has ended closes the socket within 30 s. */
const RENEWAL_LASTS_MS = 24_000;

/**
 * Runs `work` in a session that lasts as long as the socket. A socket passes a front proxy or the
 * identity provider only as it opens, so a team's page must keep proving its sign-in by requests.
 */
export function withinSocket(
  sessions: Sessions,
  {
    caller,
    channel,
    pool,
  }: { caller: Caller; channel: SocketChannel; pool: SessionOptions['pool'] },
  work: (session: Session) => Promise<void>,
): Promise<void> {
  return sessions.within(caller, { pool, until: channel.signal }, (session) => {
    const { clock, signal } = session;
    onAbort(signal, () => session.cause && channel.fail(session.cause));
    if (caller.user && !caller.credential) {
      channel.renewId = session.id;
      clock.every(HEARTBEAT_MS, signal, () => {
        if (clock.elapsed() - session.renewedAt < RENEWAL_LASTS_MS) return;
        session.end(new ApiError('unauthenticated', 'Your sign-in could not be confirmed.'));
      });
    }
    return work(session);
  });
}
