import type { Caller } from '@/lib/access/caller';
import { ApiError } from '@/lib/api/errors';
import { LIMITS } from '@/lib/api/limits';
import type { MuteRequest } from '@/lib/api/overview';
import type { Database } from '@/lib/database/database';
import { SavedItems } from '@/lib/database/saved-items';
import { parseProblemKey, type Mute } from '@/lib/overview/mute';

const isInForce = (until: string): boolean => Date.parse(until) > Date.now();

/** The lines of the overview that a user does not want to see for a while. */
export class Mutes {
  private readonly items: SavedItems<Mute>;

  constructor(database: Database) {
    this.items = new SavedItems(database, 'mutes');
  }

  /** Those that are in force. */
  of({ id }: Caller): Mute[] {
    return this.items
      .list(id)
      .filter(({ until }) => isInForce(until))
      .map((mute) => ({ ...mute, members: mute.members?.filter(([, , end]) => isInForce(end)) }));
  }

  set({ key, minutes }: MuteRequest, caller: Caller): Mute {
    const until = new Date(Date.now() + minutes * 60_000).toISOString();
    this.setUntil(key, until, caller);
    return { key, until };
  }

  /** What the line's mute covers beyond this key, as in another scope, stays as it is. */
  setUntil(key: string, until: string, caller: Caller): void {
    const { id, members } = parseProblemKey(key);
    for (const old of this.items.list(caller.id)) {
      if (!isInForce(old.until)) this.items.delete(caller.id, old.key);
    }
    const mutes = this.of(caller);
    const earlier = mutes.find((mute) => mute.key === id);
    const named = new Set(members?.map(([hash]) => hash));
    const mute: Mute = { key: id, until };
    if (members) {
      mute.members = earlier?.members?.filter(([hash]) => !named.has(hash)) ?? [];
      for (const member of members) mute.members.push([...member, until]);
      mute.until = mute.members
        .map(([, , end]) => end)
        .sort()
        .at(-1)!;
    }
    if (!isInForce(mute.until)) this.items.delete(caller.id, id);
    else if (earlier || mutes.length < LIMITS.mutes) this.items.put(caller.id, id, mute);
    else throw new ApiError('limit-exceeded', `You are at the limit of ${LIMITS.mutes} mutes.`);
  }
}
