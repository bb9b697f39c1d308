import { join } from 'node:path';
import { Worker } from 'node:worker_threads';

/** The bundler puts each worker beside the command. */
const spawner = (name: string) => (): Worker => new Worker(join(import.meta.dirname, `${name}.js`));

export const spawnIngest = spawner('ingest-worker');
export const spawnInterpreter = spawner('interpreter-worker');
export const spawnControllers = spawner('controller-worker');
