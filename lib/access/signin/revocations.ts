import { randomUUID } from 'node:crypto';
import type { CredentialInfo } from '@/lib/api/access';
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

/** Random names for the databases that have issued sign-ins. Replicas exchange theirs. */
const databaseIdsIn = (database: Database): SavedItems<string> =>
  new SavedItems(database, 'database-ids');

/**
 * Says which sign-ins still hold. One names the database that issued it, because any other would
 * not know that it was ended. One that was ended early is kept until it would have expired.
 */
export class Revocations {
  /** Raised when a sign-in may have been revoked. */
  readonly changes = new Revision();
  private expiries = new Map<string, number>();
  private databaseIds: string[] = [];

  constructor(private readonly database: Database) {
    this.reload();
  }

  /** Takes in what another replica has added. */
  reload(): void {
    const revoked = revocationsIn(this.database).list(NOBODY);
    this.expiries = new Map(revoked.map(({ id, expiresAt }) => [id, expiresAt]));
    this.databaseIds = databaseIdsIn(this.database).list(NOBODY);
    this.changes.raise();
  }

  /** The name that a new sign-in gets for its database. The first call stores one. */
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
 * Keeps a restore from bringing back what was ended since the backup. Of the restored sign-ins and
 * credentials, only those go on that the replaced database still honours. Without it, none do.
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
