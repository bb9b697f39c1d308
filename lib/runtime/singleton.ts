import type { Runtime } from './runtime';

/** The command and each of Next.js's bundles have their own copy of every module, but one global. */
const KEY = Symbol.for('fleetglass.runtime');

const holder = globalThis as { [KEY]?: Runtime };

export function setRuntime(runtime: Runtime): void {
  holder[KEY] = runtime;
}

export function getRuntime(): Runtime {
  const runtime = holder[KEY];
  if (!runtime) throw new Error('Start Fleetglass with `npm start` or `npm run dev`, not `next`.');
  return runtime;
}
