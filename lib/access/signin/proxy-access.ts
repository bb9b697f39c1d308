import { type Caller, endingAt } from '@/lib/access/caller';
import type { Team } from '@/lib/access/team';
import { userOf } from '@/lib/access/user';
import { ApiError } from '@/lib/api/errors';
import { bearerOf, isSameSecret, type Access, type Exchange } from './access';

/** Only the proxy knows when a sign-in ends, so a stream must pass through it again this often. */
const STREAM_MS = 5 * 60_000;

/** A front proxy names the user. Its headers count only with the shared secret. */
export class ProxyAccess implements Access {
  readonly advice =
    'Come through the front proxy, which must send the shared secret and X-Forwarded-User, or send a personal credential.';

  constructor(
    private readonly secret: string,
    private readonly team: Team,
    private readonly signOutUrl: string | undefined,
  ) {}

  async identify({ header }: Exchange): Promise<Caller | undefined> {
    // Node reads a header's bytes as Latin-1, and proxies write UTF-8.
    const text = (name: string): string => Buffer.from(header(name) ?? '', 'latin1').toString();
    const name = text('x-forwarded-user');
    if (!isSameSecret(bearerOf(header), this.secret) || name === '') return undefined;
    const user = userOf(name, text('x-forwarded-groups').split(','));
    return { ...this.team.callerFor(user), onEnd: endingAt(Date.now() + STREAM_MS) };
  }

  async signOut(): Promise<string> {
    if (this.signOutUrl) return this.signOutUrl;
    throw new ApiError('bad-request', 'Only the front proxy can sign out; see --sign-out-url.');
  }
}
