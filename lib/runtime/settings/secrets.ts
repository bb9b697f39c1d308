import { randomBytes } from 'node:crypto';
import { isLoopback } from '@/lib/sources/transport/address';
import type { Settings } from './definitions';
import type { Environment } from './resolve';

/** These are variables only, so that no process list or config file shows them. */
export interface Secrets {
  token: string;
  metricsToken: string | undefined;
  oidcClientSecret: string | undefined;
}

const SHORTEST = 16;
const FEWEST_DISTINCT = 5;

/** Throws for a secret that is missing, or weak where others can reach the server. */
export function readSecrets(settings: Settings, environment: Environment): Secrets {
  const isExposed = !isLoopback(settings.host) || settings.publicUrl !== undefined;
  function read(name: string): string | undefined {
    const given = environment[name]?.trim();
    if (!given) return undefined;
    if (/[^ -~]/.test(given)) throw new Error(`${name} must be printable ASCII.`);
    if (isExposed && (given.length < SHORTEST || new Set(given).size < FEWEST_DISTINCT)) {
      const need = `at least ${SHORTEST} characters, ${FEWEST_DISTINCT} of them different`;
      throw new Error(`Beyond loopback, ${name} needs ${need}. Try: openssl rand -base64 24`);
    }
    return given;
  }
  const token = read('FLEETGLASS_TOKEN');
  const metricsToken = read('FLEETGLASS_METRICS_TOKEN');
  if (!token && settings.auth === 'proxy') {
    throw new Error('--auth proxy needs FLEETGLASS_TOKEN, the secret that the proxy sends.');
  }
  if (!token && settings.hideToken && settings.auth === 'token') {
    throw new Error('--hide-token needs FLEETGLASS_TOKEN, or nobody could sign in.');
  }
  if (!token && (settings.peers.length > 1 || settings.pod)) {
    throw new Error('Replicas trust each other by FLEETGLASS_TOKEN. Give them all the same one.');
  }
  if (token && token === metricsToken) {
    throw new Error('FLEETGLASS_METRICS_TOKEN must differ from FLEETGLASS_TOKEN.');
  }
  return {
    metricsToken,
    token: token ?? randomBytes(24).toString('base64url'),
    oidcClientSecret: environment.FLEETGLASS_OIDC_CLIENT_SECRET?.trim() || undefined,
  };
}
