import { join } from 'node:path';

/** The absolute path of a file or folder of this repository. */
export function inCheckout(path = ''): string {
  return join(import.meta.dirname, '..', '..', path);
}

export const BUILT_COMMAND = inCheckout('bin/fleetglass.js');
