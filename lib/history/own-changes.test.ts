import { expect, test } from 'vitest';
import { scratchFolder } from '@/e2e/support/kubeconfigs';
import { spawnInThread } from '@/e2e/support/local-fleet';
import { eventually, now, pass } from '@/e2e/support/memory-fleet';
import { pod } from '@/e2e/support/objects';
import { watchingPods } from '@/e2e/support/pod-informer';
import { EVERYTHING } from '@/lib/access/scope';
import { changesRequest, WAITING } from '@/lib/api/features/changes';
import { History } from './history';
import { OwnChanges } from './own-changes';
import { serveHistory } from './serve';

/** A history thread that answers reads, but holds every delivery with changes until it is released. */
function slowThread() {
  let held = [];
  const serve = (port) => {
    const on = (event, listener) =>
      port.on(event, (message) => {
        if (held && JSON.stringify(message).includes('"created"'))
          held.push(() => listener(message));
        else listener(message);
      });
    serveHistory({ on, postMessage: (message) => port.postMessage(message) }, () => {});
  };
  function release() {
    for (const deliver of held) deliver();
    held = undefined;
  }
  return { spawn: () => spawnInThread(serve), release };
}

test('changes that wait to be recorded are a gap, which closes when they are', async () => {
  const { cluster, local } = await watchingPods([]);
  const { fleet, readers, lifetime } = local;
  const { spawn, release } = slowThread();
  const history = new History({
    fleet,
    readers,
    spawn,
    shards: local.newShards(),
    rules: { onLateResult() {} },
    folder: scratchFolder(lifetime.signal).folder,
    maxAgeMs: 86_400_000,
    maxBytes: 1e9,
    onStatus() {},
    onDeath() {},
    signal: lifetime.signal,
  });
  const own = new OwnChanges(readers, history);
  async function read(query = {}) {
    const request = { ...changesRequest.parse(query), span: { from: 0, to: 10 }, now: now() };
    const { run, gaps } = await own.read(request, EVERYTHING);
    return { total: run.total, waiting: gaps.filter(({ cause }) => cause === WAITING) };
  }

  await pass(5000);
  const before = now();
  for (const name of ['sent', 'queued']) {
    cluster.put('pods', pod(name));
    await pass(1000);
  }
  expect(await read()).toEqual({ total: 0, waiting: [] });

  await pass(2000);
  const { total, waiting } = await read();
  expect([total, waiting]).toMatchObject([0, [{ clusters: ['a'], to: null }]]);
  expect(Date.parse(waiting[0].from) - before).toSatisfy((ms) => ms >= 0 && ms < 1000);
  const since = new Date(now() - 500).toISOString();
  expect((await read({ since })).waiting).toMatchObject([{ from: since }]);
  expect((await read({ until: new Date(before - 1).toISOString() })).waiting).toEqual([]);

  release();
  await eventually(read).toEqual({ total: 2, waiting: [] });
});
