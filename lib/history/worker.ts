import { parentPort } from 'node:worker_threads';
import { yieldToMainThread } from '@/lib/async/priority';
import { serveHistory } from './serve';

if (!parentPort) throw new Error('This file is the entry of a worker thread.');

const port = parentPort;
serveHistory(port, () => port.close());
yieldToMainThread();
