import fc from 'fast-check';
import { expect, test } from 'vitest';
import { managerOf, statusManagerOf } from './manager';
import { ObjectText } from './object-text';

const textOf = (object) => new ObjectText(Buffer.from(JSON.stringify(object)));

const CONDITIONS = { 'f:conditions': { 'k:{"type":"Ready"}': { 'f:status': {} } } };

test("the manager of a status is the same whether one entry is parsed or all of an object's", () => {
  const entry = fc.record(
    {
      manager: fc.constantFrom('kubelet', 'kube-scheduler', 'helm'),
      time: fc.constantFrom('2026-01-01T00:00:00Z', '2026-01-01T00:00:01Z'),
      fieldsV1: fc.constantFrom(
        { 'f:spec': {} },
        { 'f:status': CONDITIONS },
        { 'f:status': { 'f:phase': {} } },
      ),
      subresource: fc.constant('status'),
    },
    { requiredKeys: ['manager', 'time', 'fieldsV1'] },
  );
  const object = fc
    .array(entry, { maxLength: 3 })
    .map((managedFields) => ({ metadata: { name: 'cart', managedFields }, spec: {}, status: {} }));
  const written = fc.subarray([
    ['status', 'conditions'],
    ['status', 'phase'],
  ]);
  let shortened = 0;
  const check = (before, after, steps) => {
    if (textOf(after).soleStatusEntry()) shortened++;
    expect(statusManagerOf(textOf(before), textOf(after), steps)).toBe(
      managerOf(() => before, after, steps),
    );
  };
  fc.assert(fc.property(object, object, written, check), { numRuns: 1000 });
  expect(shortened).toBeGreaterThan(100);
});
