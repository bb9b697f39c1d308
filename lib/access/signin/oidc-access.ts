import { randomUUID } from 'node:crypto';
import { type Caller, endingAt } from '@/lib/access/caller';
import type { Team } from '@/lib/access/team';
import { ApiError, isApiError } from '@/lib/api/errors';
import type { SignInFailure } from '@/lib/api/features/access';
import { SIGNED_OUT, type Access, type Exchange } from './access';
import { Cookie } from './cookie';
import { isRefusal, type Challenge, type Grant, type Provider } from './provider';
import type { Revocations } from './revocations';
import { Seal } from './seal';

export const CALLBACK = '/signin/callback';

const ATTEMPT_MS = 10 * 60_000;

/** A refresh token may be good for one use, and requests that are under way still carry the old one. */
const RENEWAL_KEPT_MS = 30_000;

/** The shortest time between renewals, even if the provider's tokens expire sooner. */
const SHORTEST_GRANT_MS = 2000;

export interface OidcOptions {
  provider: Provider;
  secret: string;
  sessionMs: number;
  team: Team;
  revocations: Revocations;
  /** Wraps a renewal so that only one replica performs it. */
  atOneReplica(renew: Renew): Renew;
  onError(error: unknown): void;
}

/** Null if the provider has ended the session. */
export type Renew = (session: Session) => Promise<Grant | null>;

interface Session extends Grant {
  id: string;
  databaseId: string;
  expiresAt: number;
}

/** Sign-in with the code flow and PKCE. The session is a sealed cookie, renewed at the provider. */
export class OidcAccess implements Access {
  readonly advice = 'Sign in with a browser, or send a personal credential from /api/kubeconfig.';
  private readonly cookie = new Cookie('-session');
  private readonly sessions: Seal<Session>;
  private readonly attempts: Seal<Challenge & { next: string; expiresAt: number }>;
  private readonly renewals = new Map<string, Promise<Grant | undefined>>();
  private readonly renewOnce: Renew;

  constructor(private readonly options: OidcOptions) {
    this.sessions = new Seal(options.secret, 'session');
    this.attempts = new Seal(options.secret, 'attempt');
    this.renewOnce = options.atOneReplica((old) => this.askProvider(old));
  }

  async identify(exchange: Exchange): Promise<Caller | undefined> {
    const { team, revocations } = this.options;
    const held = this.sessions.open(this.cookie.read(exchange));
    if (!held || !revocations.holds(held)) return undefined;
    const session = held.goodUntil > Date.now() ? held : await this.renew(exchange, held);
    if (!session) return undefined;
    const end = Math.min(session.goodUntil, session.expiresAt);
    const isRevoked = (): boolean => !revocations.holds(session);
    const onEnd = endingAt(end, { changes: revocations.changes, isRevoked });
    return { ...team.callerFor(session.person), onEnd };
  }

  /** Returns the provider's address, or why there is none. `next` is a path of this site. */
  async begin(exchange: Exchange, next: string, isAfresh: boolean): Promise<URL | SignInFailure> {
    try {
      const callback = new URL(CALLBACK, exchange.site);
      const { url, challenge } = await this.options.provider.begin(callback, isAfresh);
      const attempt = this.attempts.close({
        ...challenge,
        next,
        expiresAt: Date.now() + ATTEMPT_MS,
      });
      attemptCookie(challenge.state).write(exchange, attempt, ATTEMPT_MS);
      return url;
    } catch (error) {
      this.options.onError(error);
      return 'provider';
    }
  }

  async finish(
    exchange: Exchange,
    answer: URLSearchParams,
  ): Promise<{ next: string; failure?: SignInFailure }> {
    const cookie = attemptCookie(answer.get('state') ?? '');
    const attempt = this.attempts.open(cookie.read(exchange));
    if (attempt?.state !== answer.get('state')) return { next: '/', failure: 'state' };
    cookie.clear(exchange);
    const { provider, revocations, sessionMs, onError } = this.options;
    try {
      const grant = await provider.finish(new URL(`${CALLBACK}?${answer}`, exchange.site), attempt);
      const session = { id: randomUUID(), databaseId: revocations.databaseId() };
      this.keep(exchange, { ...grant, ...session, expiresAt: Date.now() + sessionMs });
      return { next: attempt.next };
    } catch (error) {
      onError(error);
      const failure = isApiError(error) ? 'name' : isRefusal(error) ? 'answer' : 'provider';
      return { next: attempt.next, failure: answer.has('error') ? 'denied' : failure };
    }
  }

  async signOut(exchange: Exchange): Promise<string> {
    const { provider, revocations, onError } = this.options;
    const session = this.sessions.open(this.cookie.read(exchange));
    this.cookie.clear(exchange);
    if (session) {
      revocations.add(session);
      await provider.revoke(session).catch(onError);
    }
    return SIGNED_OUT;
  }

  private async renew(exchange: Exchange, old: Session): Promise<Session | undefined> {
    const grant = await this.renewOnce(old);
    if (grant) return this.keep(exchange, { ...old, ...grant });
    this.cookie.clear(exchange);
    return undefined;
  }

  private async askProvider(old: Session): Promise<Grant | null> {
    const key = `${old.id} ${old.goodUntil}`;
    if (!this.renewals.has(key)) {
      this.renewals.set(key, this.options.provider.renew(old));
      setTimeout(() => this.renewals.delete(key), RENEWAL_KEPT_MS).unref();
    }
    const grant = await this.renewals.get(key)!.catch((error: unknown) => {
      if (isApiError(error)) throw error;
      this.renewals.delete(key);
      this.options.onError(error);
      throw new ApiError(
        'unavailable',
        'The identity provider cannot be reached to renew your sign-in.',
      );
    });
    return grant ?? null;
  }

  private keep(exchange: Exchange, given: Session): Session {
    const now = Date.now();
    const session = { ...given, goodUntil: Math.max(given.goodUntil, now + SHORTEST_GRANT_MS) };
    this.cookie.write(exchange, this.sessions.close(session), session.expiresAt - now);
    return session;
  }
}

/** Each sign-in attempt has its own cookie, so that several tabs can sign in at once. */
function attemptCookie(state: string): Cookie {
  return new Cookie(`-attempt-${state.replace(/\W/g, '').slice(0, 8)}`);
}
