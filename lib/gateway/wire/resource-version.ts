import { StatusError } from './status';

/**
 * A position in one kind's log: `EPOCH.SEQUENCE`, and on an object
 * `EPOCH.SEQUENCE.UPSTREAM`. The epoch is new whenever the kind's cache is, so no version
 * outlives the history that it names.
 */
export interface Position {
  epoch: string;
  sequence: number;
  /** The cluster's own resource version of the object. */
  upstream?: string;
}

const VERSION = /^([a-z][a-z\d]*)\.(\d{1,15})(?:\.(.*))?$/s;

export function formatVersion({ epoch, sequence, upstream }: Position): string {
  return upstream === undefined ? `${epoch}.${sequence}` : `${epoch}.${sequence}.${upstream}`;
}

/** Undefined for any text that the gateway did not give out. */
export function parseVersion(text: string): Position | undefined {
  const [, epoch, sequence, upstream] = VERSION.exec(text) ?? [];
  return epoch ? { epoch, sequence: Number(sequence), upstream } : undefined;
}

/**
 * The position of an object that the cache does not hold at that version. No log has this epoch.
 */
export const NOWHERE = { epoch: 'live', sequence: 0 };

/** Whether only the cluster itself can resume from this version. */
export function isUpstreamVersion(version: string): boolean {
  return /^[1-9]\d*$/.test(version) || parseVersion(version)?.epoch === NOWHERE.epoch;
}

export function expired(version: string): StatusError {
  return new StatusError(
    410,
    `too old resource version: ${version} is not in the history that is kept`,
  );
}

/** The sequence number that a read asks for, or undefined if it takes the latest. */
export function sequenceAskedFor(version: string, epoch: string): number | undefined {
  if (version === '' || version === '0') return undefined;
  const position = parseVersion(version);
  if (position?.epoch === epoch) return position.sequence;
  // A cluster's own version, or karmada-search's JSON in base64, is well formed but cannot be used
  // here.
  if (position || /^\d+$|^eyJ/.test(version)) throw expired(version);
  throw new StatusError(400, `invalid resource version "${version.slice(0, 100)}"`);
}
