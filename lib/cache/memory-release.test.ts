import { expect, test, vi } from 'vitest';
import { testSignal } from '@/e2e/support/local-fleet';
import { ManualClock } from '@/lib/async/manual-clock';
import { releaseMemory } from './memory-release';

function start() {
  const clock = new ManualClock();
  const informerSet = { isSettling: true, hasList: false };
  const caches = { all: () => [{ informerSets: new Map([['a', informerSet]]) }] };
  const memory = {
    bytes: 100e6,
    residentBytes: () => memory.bytes,
    collectGarbage: vi.fn(),
    trim: vi.fn(async () => undefined),
  };
  releaseMemory({ caches, clock }, memory, testSignal());
  const finishLists = () => Object.assign(informerSet, { isSettling: false, hasList: true });
  return { clock, memory, finishLists };
}

test('garbage is collected once, when large lists are in, and an idle server then does nothing', async () => {
  const { clock, memory, finishLists } = start();
  memory.bytes = 900e6;
  await clock.advance(10_000);
  expect(memory.collectGarbage).not.toHaveBeenCalled();
  finishLists();
  await clock.advance(10_000);
  memory.trim.mockClear();
  await clock.advance(60_000);
  expect(memory.collectGarbage).toHaveBeenCalledOnce();
  expect(memory.trim).not.toHaveBeenCalled();
});

test('a burst of changes has free memory given back, and causes no collection', async () => {
  const { clock, memory, finishLists } = start();
  finishLists();
  await clock.advance(10_000);
  memory.bytes = 900e6;
  await clock.advance(10_000);
  expect(memory.trim).toHaveBeenCalledOnce();
  expect(memory.collectGarbage).not.toHaveBeenCalled();
});
