import { randomUUID } from 'node:crypto';
import type { Caller } from '@/lib/access/caller';
import { ApiError } from '@/lib/api/errors';
import { LIMITS } from '@/lib/api/limits';
import { Revision, waitUntil } from '@/lib/async/changes';
import type { Clock } from '@/lib/async/clock';
import { childController, onAbort } from '@/lib/async/lifetime';

const POOLS = {
  terminals: { limit: LIMITS.terminalsPerUser, noun: 'terminals and forwards' },
  commands: { limit: LIMITS.commandsPerUser, noun: 'commands and copies under way' },
};

/** How long a shutdown waits for shells to be ended and their pods to be deleted. */
const SHUTDOWN_MS = 5000;

export interface SessionOptions {
  pool: keyof typeof POOLS;
  /** Aborts when the client has left. */
  until: AbortSignal;
  /** It is kubectl's, so a browser's sign-out leaves it alone. */
  isOfGateway?: boolean;
}

/** One terminal, forward, copy or run of a command, from its request until it has been cleaned up. */
export class Session {
  readonly id = randomUUID();
  /** Why the server has ended it. Undefined while it runs, and after its client has left. */
  cause: ApiError | undefined;
  /** When its user last proved their sign-in, by `Clock.elapsed`. */
  renewedAt: number;
  /** Aborts when it must stop. */
  readonly signal: AbortSignal;
  /** Aborts later, when it is released. Cleaning up runs under this. */
  readonly untilReleased: AbortSignal;
  private readonly running: AbortController;
  private readonly held: AbortController;

  constructor(
    public caller: Caller,
    readonly options: SessionOptions,
    readonly clock: Clock,
    server: AbortSignal,
  ) {
    this.renewedAt = clock.elapsed();
    this.held = childController(server);
    this.running = childController(this.held.signal);
    this.untilReleased = this.held.signal;
    this.signal = this.running.signal;
    onAbort(
      this.signal,
      onAbort(options.until, () => this.running.abort()),
    );
  }

  end(cause: ApiError): void {
    if (this.signal.aborted) return;
    this.cause = cause;
    this.running.abort();
  }

  /** Closes whatever connections it still has, and frees its place. */
  release(): void {
    this.held.abort();
  }
}

/** Every session of this replica. None opens with `--read-only`, or past its user's limit. */
export class Sessions {
  private readonly all = new Set<Session>();
  private readonly releases = new Revision();

  constructor(
    private readonly options: { isReadOnly: boolean; clock: Clock; signal: AbortSignal },
  ) {}

  /** The caller must release it. */
  open(caller: Caller, options: SessionOptions): Session {
    const { isReadOnly, clock, signal } = this.options;
    if (isReadOnly) {
      const message = 'Fleetglass runs with --read-only, and opens no connection to a container.';
      throw new ApiError('forbidden', message);
    }
    const { limit, noun } = POOLS[options.pool];
    if (this.of(caller).filter((one) => one.options.pool === options.pool).length >= limit) {
      throw new ApiError('too-many-streams', `You are at the limit of ${limit} ${noun}.`);
    }
    const session = new Session(caller, options, clock, signal);
    this.all.add(session);
    onAbort(session.untilReleased, () => {
      this.all.delete(session);
      this.releases.raise();
    });
    // A browser's sign-in is renewed every few minutes, and so its end says nothing.
    if (caller.credential || options.isOfGateway) {
      const cause = new ApiError('unauthenticated', 'Your credential has expired or was revoked.');
      caller.onEnd?.(() => session.end(cause), session.signal);
    }
    return session;
  }

  /** Runs `work` in a session. If the server ends that early, the error says why. */
  async within<Result>(
    caller: Caller,
    options: SessionOptions,
    work: (session: Session) => Promise<Result>,
  ): Promise<Result> {
    const session = this.open(caller, options);
    try {
      return await work(session);
    } catch (error) {
      throw session.cause ?? error;
    } finally {
      session.release();
    }
  }

  /** Returns whether the caller has such a session. It takes on the caller's present groups. */
  renew(id: string, caller: Caller): boolean {
    const session = this.of(caller).find((one) => one.id === id);
    if (!session) return false;
    session.caller = caller;
    session.renewedAt = this.options.clock.elapsed();
    return true;
  }

  signOut(caller: Caller): void {
    for (const session of this.of(caller)) {
      if (session.options.isOfGateway) continue;
      session.end(new ApiError('unauthenticated', 'You have signed out.'));
    }
  }

  /** Ends every session, and resolves once they have cleaned up or have had their time to. */
  async shutDown(): Promise<void> {
    const cause = new ApiError('unavailable', 'Fleetglass has been stopped.');
    for (const session of this.all) session.end(cause);
    const { clock, signal } = this.options;
    const waiting = { changes: this.releases, timeoutMs: SHUTDOWN_MS, clock, signal };
    await waitUntil(() => this.all.size === 0, waiting);
  }

  private of({ id }: Caller): Session[] {
    return [...this.all].filter(({ caller }) => caller.id === id);
  }
}
