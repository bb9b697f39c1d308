export const LOG_LIMITS = {
  containers: 50,
  lineBytes: 16 * 1024,
  tailLines: 5000,
  /** The most cursors that a client may send when it resumes. */
  cursors: 200,
  /** The most that a client keeps. */
  heldLines: 20_000,
  heldCharacters: 8_000_000,
} as const;

export function originKey(origin: Record<'cluster' | 'uid' | 'container', string>): string {
  return JSON.stringify([origin.cluster, origin.uid, origin.container]);
}
