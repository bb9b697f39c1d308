import { Readable } from 'node:stream';
import { expect, test } from 'vitest';
import { eventually, MemoryFleet, withPods } from '@/e2e/support/memory-fleet';
import { runnerOf } from '@/e2e/support/operations';
import { exportTable } from './operations';

test('a long export has every row once and in order, and breaks off if a cluster goes', async () => {
  const local = new MemoryFleet([withPods('a', 5200)]);
  await eventually(() => local.states('pods')).toEqual(['live']);
  const open = () => runnerOf(local, exportTable)({ kind: 'pods', columns: 'name' });
  let text = '';
  for await (const chunk of (await open()).chunks) text += chunk;
  expect(text.split('\r\n').slice(1, -1)).toEqual(
    Array.from({ length: 5200 }, (_, index) => `pod-${index}`),
  );

  const { chunks } = await open();
  await chunks.next();
  await chunks.next();
  local.fleet.act({ cluster: 'a', action: 'pause' });
  await expect(Readable.from(chunks).toArray()).rejects.toThrow('became paused during the export');
});
