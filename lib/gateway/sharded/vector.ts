import {
  expired,
  formatVersion,
  parseVersion,
  type Position,
} from '@/lib/gateway/wire/resource-version';
import { sumOf } from '@/lib/scatter/aggregate';

/** A place in each shard's log. A shard that was missing has none. */
export type Vector = (Position | undefined)[];

/**
 * The vector is written into the epoch, so that it has the form of any other version and rises as
 * they do.
 */
export function positionOf(vector: Vector): Position {
  const places = vector.map((one) =>
    one ? `${parseInt(one.epoch.slice(1), 36).toString(16)}s${one.sequence.toString(16)}` : '',
  );
  return { epoch: `v${places.join('x')}`, sequence: sumOf(vector, (one) => one?.sequence) };
}

/** Throws 410 unless it is a vector with `total` shards. */
export function vectorOf(position: Position, total: number): Vector {
  const places = position.epoch.slice(1).split('x');
  const isVector = places.every((place) => /^([\da-f]{1,12}s[\da-f]{1,12})?$/.test(place));
  if (!position.epoch.startsWith('v') || places.length !== total || !isVector) {
    throw expired(formatVersion(position));
  }
  return places.map((place) => {
    const [epoch, sequence] = place.split('s').map((digits) => parseInt(digits, 16));
    return place ? { epoch: `e${epoch!.toString(36)}`, sequence: sequence! } : undefined;
  });
}

/**
 * Each shard's part of a client's resource version. Text that is not a version is passed on for
 * them to refuse.
 */
export function versionsOf(version: string, total: number): (shard: number) => string {
  const position = parseVersion(version);
  const vector = position && vectorOf(position, total);
  return (shard) => (vector ? (vector[shard] ? formatVersion(vector[shard]) : '') : version);
}
