import fc from 'fast-check';
import { expect, test } from 'vitest';
import { batchOf, modelPod, storeOf, survivors } from '@/e2e/support/pod-model';
import { Pass } from './pass';

const pods = survivors(fc.sample(modelPod, 400));

test('after changes in any order, a pass takes each wanted row once and comes to each block once', () => {
  const turns = fc.infiniteStream(fc.integer({ min: 1, max: 60 }));
  fc.assert(
    fc.property(fc.shuffledSubarray(pods), turns, (changed, turn) => {
      const store = storeOf(pods);
      store.apply(batchOf(changed.map((pod) => ({ ...pod, version: pod.version + 1 }))));
      const isWanted = (slot) => slot % 3 !== 0;
      const pass = new Pass(store.bodies.slotsByBlock(isWanted), (slot) => store.bodies.get(slot));
      const taken = [];
      while (pass.first(isWanted) !== undefined) {
        const batch = pass.batch(isWanted);
        const done = Math.min(turn.next().value, batch.slots.length);
        taken.push(...batch.slots.slice(0, done));
        pass.advance(batch, done);
      }

      expect(taken.toSorted((a, b) => a - b)).toEqual([...pods.keys()].filter(isWanted));
      const blocks = taken.map((slot) => store.bodies.get(slot).block);
      const visits = blocks.filter((block, at) => block !== blocks[at - 1]);
      expect(visits.length).toBe(new Set(blocks).size);
    }),
    { numRuns: 20 },
  );
});
