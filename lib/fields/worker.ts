import { parentPort } from 'node:worker_threads';
import { Channel } from '@/lib/async/channel';
import { yieldToMainThread } from '@/lib/async/priority';
import { extract, type FieldCalls } from './extract';

if (!parentPort) throw new Error('The field worker runs only as a worker thread.');

new Channel<object, FieldCalls>(parentPort, { extract });
yieldToMainThread();
