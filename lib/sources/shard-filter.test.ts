import { expect, test, vi } from 'vitest';
import { withShardFilter } from './shard-filter';
import { SourceError } from './source-error';

const UID_OF_SHARD = { 0: 'test_uid', 2: 'f47ac10b-58cc-4372-a567-0e02b2c3d479' };
const shard = (number) => ({ shard: number, total: 3, by: 'uid' });
const { signal } = new AbortController();

function change(uid, more = {}) {
  const object = { metadata: { name: 'a', uid } };
  return { type: 'ADDED', key: uid, object, bytes: Buffer.from(JSON.stringify(object)), ...more };
}

function sourceOf(...steps) {
  async function* batches() {
    for (const step of steps) {
      if (step instanceof Error) throw step;
      yield { changes: [], skipped: [], ...step };
    }
  }
  return { list: batches, watch: vi.fn(batches), latestVersion: async () => '9' };
}

async function all(batches) {
  const taken = [];
  for await (const batch of batches) taken.push(batch);
  return taken;
}

test('shard 0 of 1 is the source itself', () => {
  const source = sourceOf();
  expect(withShardFilter(source, { shard: 0, total: 1, by: 'uid' })).toBe(source);
});

test('each object comes through in one shard', async () => {
  const source = sourceOf({ changes: Object.values(UID_OF_SHARD).map((uid) => change(uid)) });
  const keysIn = async (number) =>
    (await all(withShardFilter(source, shard(number)).list(signal)))[0].changes.map(
      ({ key }) => key,
    );
  expect(await Promise.all([0, 1, 2].map(keysIn))).toEqual([
    [UID_OF_SHARD[0]],
    [],
    [UID_OF_SHARD[2]],
  ]);
});

test("a list keeps its version, though none of its last batch is this shard's", async () => {
  const source = withShardFilter(
    sourceOf({ changes: [change(UID_OF_SHARD[0])], version: '7' }),
    shard(1),
  );
  expect(await all(source.list(signal))).toEqual([{ changes: [], skipped: [], version: '7' }]);
  expect(await source.latestVersion(signal)).toBe('9');
});

test('a page that is filtered empty still leads to the next', async () => {
  const pages = [
    { changes: [change(UID_OF_SHARD[0])], endsPage: true },
    { changes: [change(UID_OF_SHARD[2])], version: '7' },
  ];
  expect(await all(withShardFilter(sourceOf(...pages), shard(2)).list(signal))).toMatchObject([
    { changes: [], endsPage: true },
    { changes: [{ key: UID_OF_SHARD[2] }], version: '7' },
  ]);
});

test.each([0, 1, 2])('a bookmark and a skipped object reach shard %i', async (number) => {
  const batch = { changes: [], skipped: [{ key: 'a', message: 'too large' }], version: '8' };
  expect(await all(withShardFilter(sourceOf(batch), shard(number)).watch('7', signal))).toEqual([
    batch,
  ]);
});

test.each([0, 1, 2])('an error reaches shard %i as it is', async (number) => {
  const error = new SourceError('expired', 'too old');
  const source = withShardFilter(sourceOf(error), shard(number));
  await expect(all(source.watch('7', signal))).rejects.toBe(error);
  await expect(all(source.list(signal))).rejects.toBe(error);
});

test.each([{ type: 'RENAMED' }, { object: {} }])(
  'the change %j is an error in every shard',
  async (fault) => {
    const source = sourceOf({ changes: [change(UID_OF_SHARD[0], fault)] });
    for (const number of [0, 1, 2]) {
      await expect(all(withShardFilter(source, shard(number)).watch('7', signal))).rejects.toThrow(
        'belongs to no object',
      );
    }
  },
);

test('a kept object does not hold on to the page that it came in', async () => {
  const page = Buffer.alloc(1024 * 1024, 'x');
  const source = sourceOf({ changes: [change(UID_OF_SHARD[0], { bytes: page.subarray(5, 9) })] });
  const [{ changes }] = await all(withShardFilter(source, shard(0)).list(signal));
  expect(`${changes[0].bytes}`).toBe('xxxx');
  expect(changes[0].bytes.buffer).not.toBe(page.buffer);
});

test('a reader that stops while more is waiting ends the watch beneath', async () => {
  const onEnd = vi.fn();
  async function* watch() {
    try {
      for (;;) yield { changes: [change(UID_OF_SHARD[0])], skipped: [] };
    } finally {
      onEnd();
    }
  }
  const batches = withShardFilter({ watch }, shard(0)).watch('7', signal);
  await batches.next();
  await batches.return();
  expect(onEnd).toHaveBeenCalledOnce();
});

test('the source is asked for a watch in the very way that the filter was', async () => {
  const source = sourceOf();
  await all(withShardFilter(source, shard(0)).watch('7', signal, true));
  expect(source.watch).toHaveBeenCalledWith('7', signal, true);
});
