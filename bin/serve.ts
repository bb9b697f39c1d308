import { setMaxListeners } from 'node:events';
import { join } from 'node:path';
import pino from 'pino';
import { startServer } from '@/lib/runtime/http/server';
import { readServingCertificate } from '@/lib/runtime/http/tls';
import { startRuntime, type Runtime } from '@/lib/runtime/runtime';
import type { Settings } from '@/lib/runtime/settings/definitions';
import { readSecrets } from '@/lib/runtime/settings/secrets';
import { getRuntime, setRuntime } from '@/lib/runtime/singleton';
import * as threads from './workers';

/** Set by the bundler: `npm run dev` serves the sources, and a build serves what it made. */
declare const IS_DEVELOPMENT: boolean;

/**
 * Fleetglass's own work ends at the signal. This deadline is for a dev compiler, or a timer left by
 * a page's render.
 */
const EXIT_DEADLINE_MS = 500;

/** Runs the dashboard until a signal ends it. */
export async function serve(settings: Settings): Promise<void> {
  const secrets = readSecrets(settings, process.env);
  const certificate = readServingCertificate(settings);
  // A log on a full disk loses lines, and must not end the server or fill its memory.
  const destination = pino
    .destination({ fd: 2, sync: true, maxLength: 1 << 20 })
    .on('error', () => undefined);
  const log = pino({ level: settings.logLevel, base: null }, destination);
  const lifetime = new AbortController();
  const { signal } = lifetime;
  setMaxListeners(0, signal);
  // Credential plugins run in process groups of their own, so even a crash must end them.
  process.once('exit', () => lifetime.abort());
  let runtime: Runtime | undefined;
  async function stop(): Promise<void> {
    // Shells are ended first, while their clusters can be reached. A second signal does not wait.
    const sessions = runtime?.sessions;
    runtime = undefined;
    await sessions?.shutDown();
    lifetime.abort();
    setTimeout(() => process.exit(0), EXIT_DEADLINE_MS).unref();
  }
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, () => void stop());

  const dist = import.meta.dirname;
  const url = await startServer({
    settings,
    certificate,
    log,
    metricsToken: secrets.metricsToken,
    signal,
    isDevelopment: IS_DEVELOPMENT,
    appFolder: IS_DEVELOPMENT ? process.cwd() : join(dist, 'server'),
    async startRuntime() {
      const tls = { ca: certificate?.root, isSecure: certificate !== undefined };
      const options = { settings, secrets, log, signal, environment: process.env };
      runtime = await startRuntime({ ...options, ...tls, ...threads });
      setRuntime(runtime);
      return runtime;
    },
  }).catch((error: unknown) => {
    // Ctrl-C during the start is not a failure.
    if (!signal.aborted) throw error;
  });
  if (signal.aborted) return;

  const { items, demo } = getRuntime().status.current;
  const clusters = `${items.length} ${items.length === 1 ? 'cluster' : 'clusters'}`;
  const shown = demo ? `a demo fleet of ${clusters}` : clusters;
  const showsToken = settings.auth === 'token' && !settings.hideToken;
  const query = showsToken ? `?token=${encodeURIComponent(secrets.token)}` : '';
  const elsewhere = settings.publicUrl ? ` (from outside, ${settings.publicUrl.origin})` : '';
  console.log(`Fleetglass is showing ${shown}. Open ${url}/${query}${elsewhere}`);
}
