import { randomUUID } from 'node:crypto';
import type { CredentialInfo } from '@/lib/api/features/access';
import { Revision } from '@/lib/async/changes';
import type { Database } from '@/lib/database/database';
import { SavedItems } from '@/lib/database/saved-items';

interface Revoked {
  id: string;
  expiresAt: number;
}

const NOBODY = '';

export const credentialsIn = (database: Database): SavedItems<CredentialInfo> =>
  new SavedItems(database, 'credentials');

const revocationsIn = (database: Database): SavedItems<Revoked> =>
  new SavedItems(database, 'revocations');

/** Random ids of the databases that have issued sign-ins. Replicas share them with each other. */
const databaseIdsIn = (database: Database): SavedItems<string> =>
  new SavedItems(database, 'database-ids');

/**
 * Tracks which sign-ins are still valid. A sign-in carries the id of the database that issued it,
 * because no other database would know that it was revoked. A revocation is kept until the sign-in
 * would have expired.
 */
export class Revocations {
  /** Raised when a sign-in may have been revoked. */
  readonly changes = new Revision();
  private expiries = new Map<string, number>();
  private databaseIds: string[] = [];

  constructor(private readonly database: Database) {
    this.reload();
  }

  /** Reloads the revocations, to which another replica may have added. */
  reload(): void {
    const revoked = revocationsIn(this.database).list(NOBODY);
    this.expiries = new Map(revoked.map(({ id, expiresAt }) => [id, expiresAt]));
    this.databaseIds = databaseIdsIn(this.database).list(NOBODY);
    this.changes.raise();
  }

  /** The database id to put in a new sign-in. The first call creates it. */
  databaseId(): string {
    if (this.databaseIds.length === 0) {
      const id = randomUUID();
      databaseIdsIn(this.database).put(NOBODY, id, id);
      this.databaseIds = [id];
    }
    return this.databaseIds[0]!;
  }

  holds({ id, databaseId }: { id: string; databaseId: string }): boolean {
    return this.databaseIds.includes(databaseId) && !this.expiries.has(id);
  }

  add({ id, expiresAt }: Revoked): void {
    const items = revocationsIn(this.database);
    this.expiries.set(id, expiresAt);
    this.changes.raise();
    items.put(NOBODY, id, { id, expiresAt });
    for (const [other, end] of this.expiries) {
      if (end > Date.now()) continue;
      items.delete(NOBODY, other);
      this.expiries.delete(other);
    }
  }
}

/**
 * Keeps a restore from reviving what was revoked after the backup. A restored sign-in or credential
 * stays valid only if the replaced database accepts it too. If there is no replaced database, none
 * stays valid.
 */
export function keepRevocations(restored: Database, replaced: Database | undefined): void {
  for (const { user, id } of credentialsIn(restored).listAll()) {
    if (!replaced || !credentialsIn(replaced).get(user, id))
      credentialsIn(restored).delete(user, id);
  }
  for (const id of databaseIdsIn(restored).list(NOBODY)) {
    if (!replaced || !databaseIdsIn(replaced).get(NOBODY, id))
      databaseIdsIn(restored).delete(NOBODY, id);
  }
  for (const one of replaced ? revocationsIn(replaced).list(NOBODY) : [])
    revocationsIn(restored).put(NOBODY, one.id, one);
}
