import { parentPort } from 'node:worker_threads';
import { Engine } from '@/lib/interpreter/lua/engine';
import { serveSandbox } from './serve';

if (!parentPort) throw new Error('The interpreter worker runs only as a worker thread.');

serveSandbox(parentPort, await Engine.load());
