import type { Caller } from '@/lib/access/caller';
import { ApiError } from '@/lib/api/errors';
import type { SavedView, SavedViews } from '@/lib/api/features/saved-views';
import { LIMITS } from '@/lib/api/limits';
import { Revision } from '@/lib/async/changes';
import type { Database } from '@/lib/database/database';
import { SavedItems } from '@/lib/database/saved-items';

/** Addresses of pages that a user has given a name. */
export class SavedViewStore {
  readonly changes = new Revision();
  private readonly items: SavedItems<SavedView>;

  constructor(database: Database) {
    this.items = new SavedItems(database, 'views');
  }

  /** The caller's own, and then those that others share. */
  list({ id, user }: Caller): SavedViews {
    const own = this.items.list(id).map(({ owner, ...view }) => view);
    const shared = this.items
      .listAll()
      .filter(({ shared, owner }) => shared && owner && owner !== user?.name);
    return { items: [...own, ...shared] };
  }

  save(view: SavedView, { id, user }: Caller): void {
    const others = this.items.list(id).filter(({ name }) => name !== view.name);
    if (others.length >= LIMITS.savedViews) {
      throw new ApiError('limit-exceeded', `You are at the limit of ${LIMITS.savedViews} views.`);
    }
    this.items.put(id, view.name, { ...view, owner: user?.name });
    this.changes.raise();
  }

  delete(name: string, { id }: Caller): void {
    if (!this.items.delete(id, name))
      throw new ApiError('not-found', `No view is called "${name}".`);
    this.changes.raise();
  }
}
