import { join } from 'node:path';
import { Worker, type WorkerOptions } from 'node:worker_threads';

/** The bundler puts each worker beside the command. */
const spawner = (name: string, options?: WorkerOptions) => (): Worker =>
  new Worker(join(import.meta.dirname, `${name}.js`), options);

/** This thread keeps almost nothing, and by default V8 would let it grow by 48 MB. */
const SMALL = { resourceLimits: { maxYoungGenerationSizeMb: 6 } };

/** With less, these spend a tenth of their time or more collecting the objects that they parsed. */
const MEDIUM = { resourceLimits: { maxYoungGenerationSizeMb: 24 } };

export const spawnIngest = spawner('ingest-worker', MEDIUM);
export const spawnInterpreter = spawner('interpreter-worker', MEDIUM);
export const spawnHistory = spawner('history-worker', MEDIUM);
export const spawnControllers = spawner('controller-worker', SMALL);
export const spawnFields = spawner('field-worker', SMALL);
export const spawnUsage = spawner('usage-worker', MEDIUM);
