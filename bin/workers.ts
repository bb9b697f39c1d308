import { join } from 'node:path';
import { Worker, type WorkerOptions } from 'node:worker_threads';

/** The bundler puts each worker beside the command. */
const spawner = (name: string, options?: WorkerOptions) => (): Worker =>
  new Worker(join(import.meta.dirname, `${name}.js`), options);

/** These threads keep almost nothing, and by default V8 would let each grow by 48 MB. */
const SMALL = { resourceLimits: { maxYoungGenerationSizeMb: 6 } };

/** With less, it spends a tenth of its time collecting the objects that it has parsed. */
const MEDIUM = { resourceLimits: { maxYoungGenerationSizeMb: 24 } };

export const spawnIngest = spawner('ingest-worker');
export const spawnInterpreter = spawner('interpreter-worker', MEDIUM);
export const spawnHistory = spawner('history-worker', SMALL);
export const spawnControllers = spawner('controller-worker', SMALL);
