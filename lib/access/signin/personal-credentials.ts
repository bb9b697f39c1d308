import { randomUUID } from 'node:crypto';
import { type Caller, endingAt } from '@/lib/access/caller';
import type { Team } from '@/lib/access/team';
import type { User } from '@/lib/access/user';
import { ApiError } from '@/lib/api/errors';
import type { CredentialInfo } from '@/lib/api/features/access';
import { LIMITS } from '@/lib/api/limits';
import { Revision } from '@/lib/async/changes';
import type { Database } from '@/lib/database/database';
import type { SavedItems } from '@/lib/database/saved-items';
import { credentialsIn } from './revocations';
import { Seal } from './seal';

/** A fixed prefix lets secret scanners recognize a credential. */
const PREFIX = 'fgc_';

export interface CredentialOptions {
  secret: string;
  lifeMs: number;
  team: Team;
  database: Database;
}

/**
 * Bearer tokens that identify a user, with the groups that they had when it was issued. The token
 * is not stored, but it works only while the database has its record. Losing the database therefore
 * never revives a revoked token.
 */
export class PersonalCredentials {
  /** Raised when a credential has been issued or revoked. */
  readonly changes = new Revision();
  /** These keys are in the kubeconfigs that users have downloaded, so they must not change. */
  private readonly seal: Seal<{ id: string; person: User; expiresAt: number }>;
  private readonly issued: SavedItems<CredentialInfo>;
  private ids = new Set<string>();

  constructor(private readonly options: CredentialOptions) {
    this.seal = new Seal(options.secret, 'credential');
    this.issued = credentialsIn(options.database);
    this.reload();
  }

  /** Reloads the records, which another replica may have changed. */
  reload(): void {
    this.ids = new Set(this.issued.listAll().map(({ id }) => id));
    this.changes.raise();
  }

  identify(bearer: string | undefined): Caller | undefined {
    const { team } = this.options;
    const held = bearer?.startsWith(PREFIX) && this.seal.open(bearer.slice(PREFIX.length));
    if (!held || !this.ids.has(held.id)) return undefined;
    const isRevoked = (): boolean => !this.ids.has(held.id);
    const onEnd = endingAt(held.expiresAt, { changes: this.changes, isRevoked });
    return { ...team.callerFor(held.person), onEnd, credential: bearer };
  }

  /**
   * A caller who used a credential gets the same one back. Otherwise a stolen one could be renewed
   * forever.
   */
  issue(user: User, { credential }: Caller): string {
    if (credential) return credential;
    for (const one of this.issued.list(user.name)) {
      if (!isCurrent(one)) this.issued.delete(user.name, one.id);
    }
    if (this.issued.list(user.name).length >= LIMITS.credentialsPerUser) {
      const limit = `You are at the limit of ${LIMITS.credentialsPerUser} credentials.`;
      throw new ApiError('limit-exceeded', `${limit} Revoke one on the My access page.`);
    }
    const id = randomUUID();
    const now = Date.now();
    const expiresAt = now + this.options.lifeMs;
    this.issued.put(user.name, id, {
      id,
      user: user.name,
      issuedAt: new Date(now).toISOString(),
      expiresAt: new Date(expiresAt).toISOString(),
    });
    this.reload();
    return PREFIX + this.seal.close({ id, person: user, expiresAt });
  }

  /**
   * The caller's credentials, newest first. An admin gets everyone's, so as to revoke a former
   * user's.
   */
  list({ user, isAdmin }: Caller): CredentialInfo[] {
    const all = isAdmin ? this.issued.listAll() : this.issued.list(user!.name);
    return all.filter(isCurrent).sort((a, b) => Date.parse(b.issuedAt) - Date.parse(a.issuedAt));
  }

  revoke(id: string, caller: Caller): void {
    const found = this.list(caller).find((one) => one.id === id);
    if (!found) throw new ApiError('not-found', `You have no credential "${id}".`);
    this.ids.delete(id);
    this.changes.raise();
    this.issued.delete(found.user, id);
  }
}

function isCurrent({ expiresAt }: CredentialInfo): boolean {
  return Date.parse(expiresAt) > Date.now();
}
