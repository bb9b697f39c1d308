import { expect, test } from 'vitest';
import { SourceError } from '@/lib/sources/source-error';
import { drain } from './drain';

const target = { cluster: 'east', kind: 'nodes', namespace: '', name: 'worker' };

/** Cordons the node as a run does, and then drains it while every read fails with this error. */
async function drainFailingWith(error) {
  const node = { metadata: { name: 'worker' }, spec: {} };
  const remote = { get: async () => node, list: async () => [], write: async () => ({}) };
  const cancelled = new AbortController().signal;
  const writing = { remote, cancelled, record: async () => () => undefined };
  const procedure = drain({ type: 'drain' });
  await procedure.prepare([target], writing);
  remote.get = () => Promise.reject(error);
  return procedure.write(target, writing);
}

test('a node that cannot be read after its cordon is said to stay cordoned', async () => {
  expect(await drainFailingWith(new SourceError('server', 'etcd is slow'))).toMatchObject({
    outcome: 'failed',
    message: 'The node stays cordoned. Etcd is slow.',
    staysCordoned: true,
  });
});

test('a node that is deleted after its cordon is not', async () => {
  const notFound = new SourceError('server', 'not found', { status: 404 });
  expect(await drainFailingWith(notFound)).toEqual({
    target,
    outcome: 'failed',
    message: 'It does not exist.',
  });
});
