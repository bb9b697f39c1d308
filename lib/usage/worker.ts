import { parentPort } from 'node:worker_threads';
import { Channel } from '@/lib/async/channel';
import { yieldToMainThread } from '@/lib/async/priority';
import { readSamples, type UsageCalls } from './samples';

if (!parentPort) throw new Error('The usage worker runs only as a worker thread.');

new Channel<object, UsageCalls>(parentPort, { readSamples });
yieldToMainThread();
