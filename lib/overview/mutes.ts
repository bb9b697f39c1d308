import { createHash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { Caller } from '@/lib/access/caller';
import { ApiError } from '@/lib/api/errors';
import type { MuteRequest } from '@/lib/api/features/overview';
import { LIMITS } from '@/lib/api/limits';
import { Revision } from '@/lib/async/changes';
import type { Clock } from '@/lib/async/clock';
import type { Database } from '@/lib/database/database';
import { SavedItems } from '@/lib/database/saved-items';

/** What is on a line: each node, or else each cluster with its number of objects, by a short hash. */
export type Members = [hash: string, count: number][];

export interface Mute {
  /** The id of its line. */
  key: string;
  /** When the last of its members stops being muted. */
  until: string;
  /** A mute that was given only a line's id does not know yet what it covers. */
  members?: [hash: string, count: number, until: string][];
}

/** The same clusters are on most lines. */
const hashes = new LRUCache<string, string>({
  max: 4096,
  memoMethod: (text) => createHash('sha256').update(text).digest('base64url').slice(0, 8),
});

export function memberHash(...names: string[]): string {
  return hashes.memo(JSON.stringify(names));
}

/** A key carries its members, so a mute covers what its user saw, and nothing that came since. */
export function problemKey(id: string, members: Members): string {
  return `${id} #${members
    .map(([hash, count]) => `${hash}:${count}`)
    .sort()
    .join(',')}`;
}

function parseProblemKey(key: string): { id: string; members?: Members } {
  const at = key.lastIndexOf(' #');
  const entries = key.slice(at + 2).split(',');
  if (at < 0 || !entries.every((entry) => /^[\w-]{8}:\d+$/.test(entry))) return { id: key };
  const members: Members = entries.map((entry) => [entry.slice(0, 8), Number(entry.slice(9))]);
  return { id: key.slice(0, at), members };
}

/** Until when the line is muted. Undefined if it has anything that the mute does not cover. */
export function mutedUntil(mute: Mute, members: Members): string | undefined {
  if (!mute.members) return members.length === 1 ? mute.until : undefined;
  const muted = new Map(mute.members.map(([hash, count, until]) => [hash, { count, until }]));
  const isCovered = members.every(([hash, count]) => count <= (muted.get(hash)?.count ?? 0));
  return isCovered ? members.map(([hash]) => muted.get(hash)!.until).sort()[0] : undefined;
}

/** The lines of the overview that a user does not want to see for a while. */
export class Mutes {
  readonly changes = new Revision();
  private readonly items: SavedItems<Mute>;

  constructor(
    database: Database,
    private readonly clock: Clock,
  ) {
    this.items = new SavedItems(database, 'mutes');
  }

  /** Those that are in force. */
  of({ id }: Caller): Mute[] {
    return this.items
      .list(id)
      .filter(({ until }) => this.isInForce(until))
      .map((mute) => ({
        ...mute,
        members: mute.members?.filter(([, , end]) => this.isInForce(end)),
      }));
  }

  set({ key, minutes }: MuteRequest, caller: Caller): Mute {
    const until = new Date(this.clock.now() + minutes * 60_000).toISOString();
    this.setUntil(key, until, caller);
    this.changes.raise();
    return { key, until };
  }

  /**
   * Mutes the members in this key. Other members of the line's mute, as from another scope, stay as
   * they are.
   */
  setUntil(key: string, until: string, caller: Caller): void {
    const { id, members } = parseProblemKey(key);
    for (const old of this.items.list(caller.id)) {
      if (!this.isInForce(old.until)) this.items.delete(caller.id, old.key);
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
    if (!this.isInForce(mute.until)) this.items.delete(caller.id, id);
    else if (earlier || mutes.length < LIMITS.mutes) this.items.put(caller.id, id, mute);
    else throw new ApiError('limit-exceeded', `You are at the limit of ${LIMITS.mutes} mutes.`);
  }

  private isInForce(until: string): boolean {
    return Date.parse(until) > this.clock.now();
  }
}
