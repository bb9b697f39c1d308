import { parentPort } from 'node:worker_threads';
import { yieldToMainThread } from '@/lib/async/priority';
import { serveIngest } from './serve';

if (!parentPort) throw new Error('The ingest worker runs only as a worker thread.');

// The thread is ended from outside, and its sockets with it.
serveIngest(parentPort, new AbortController().signal);
yieldToMainThread();
