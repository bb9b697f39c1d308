import { randomUUID } from 'node:crypto';
import type { CredentialInfo } from '@/lib/api/access';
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
const issuersIn = (database: Database): SavedItems<string> => new SavedItems(database, 'issuers');

/**
 * Says which sign-ins still hold. One names the database that issued it, because any other would
 * not know that it was ended. One that was ended early is kept until it would have expired.
 */
export class Revocations {
  private expiries = new Map<string, number>();
  private issuers: string[] = [];

  constructor(private readonly database: Database) {
    this.reload();
  }

  /** Takes in what another replica has added. */
  reload(): void {
    const revoked = revocationsIn(this.database).list(NOBODY);
    this.expiries = new Map(revoked.map(({ id, expiresAt }) => [id, expiresAt]));
    this.issuers = issuersIn(this.database).list(NOBODY);
  }

  /** The name that a new sign-in gets as its issuer. The first call stores one. */
  issuer(): string {
    if (this.issuers.length === 0) {
      const id = randomUUID();
      issuersIn(this.database).put(NOBODY, id, id);
      this.issuers = [id];
    }
    return this.issuers[0]!;
  }

  holds({ id, issuer }: { id: string; issuer: string }): boolean {
    return this.issuers.includes(issuer) && !this.expiries.has(id);
  }

  add({ id, expiresAt }: Revoked): void {
    const items = revocationsIn(this.database);
    this.expiries.set(id, expiresAt);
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
  for (const id of issuersIn(restored).list(NOBODY)) {
    if (!replaced || !issuersIn(replaced).get(NOBODY, id)) issuersIn(restored).delete(NOBODY, id);
  }
  for (const one of replaced ? revocationsIn(replaced).list(NOBODY) : [])
    revocationsIn(restored).put(NOBODY, one.id, one);
}
