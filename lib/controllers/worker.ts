import { parentPort } from 'node:worker_threads';
import { CONTROLLERS } from './definitions';
import { serveRegistry } from './registry/serve';

if (!parentPort) throw new Error('The controller worker runs only as a worker thread.');

// The thread is ended from outside, and its timers with it.
serveRegistry(parentPort, CONTROLLERS, new AbortController().signal);
