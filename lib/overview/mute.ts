import { createHash } from 'node:crypto';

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

export function memberHash(...names: string[]): string {
  return createHash('sha256').update(JSON.stringify(names)).digest('base64url').slice(0, 8);
}

/** A key carries its members, so a mute covers what its user saw, and nothing that came since. */
export function problemKey(id: string, members: Members): string {
  return `${id} #${members
    .map(([hash, count]) => `${hash}:${count}`)
    .sort()
    .join(',')}`;
}

export function parseProblemKey(key: string): { id: string; members?: Members } {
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
