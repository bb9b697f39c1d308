import type { Logger } from 'pino';
import type { Thread } from '@/lib/async/channel';
import type { Settings } from './settings/definitions';
import type { Environment } from './settings/resolve';
import type { Secrets } from './settings/secrets';

export interface RuntimeOptions {
  settings: Settings;
  environment: Environment;
  secrets: Secrets;
  /** PEM that clients must be told to trust, if any. */
  ca: string | undefined;
  /** It serves HTTPS, as its peers are taken to. */
  isSecure: boolean;
  log: Logger;
  spawnIngest(): Thread;
  spawnInterpreter(): Thread;
  spawnControllers(): Thread;
  spawnHistory(): Thread;
  /** Aborting it leaves no timer, socket, thread or open database. */
  signal: AbortSignal;
}
