import { expect, test } from 'vitest';
import { planOf } from '@/e2e/support/pod-model';

function failureOf(parameters) {
  try {
    planOf(parameters);
  } catch (error) {
    return error.detail;
  }
}

test.each([
  ['cart statsu:Running', 5, 'Unknown key "statsu". Did you mean "status"?'],
  ['-namespce:shop', 1, 'Did you mean "namespace"?'],
  ['system:node', 0, 'put a name with a colon in quotes'],
  ['health:broken', 7, 'No health is called "broken"'],
  ['health:unhealthy', 7, 'For all but the healthy, write -health:healthy'],
  ['restart:5', 0, 'Did you mean "restarts"?'],
  ['restarts>many', 9, '"restarts" compares with a number'],
  ['age<5', 4, 'a duration such as'],
  ['node>a', 4, '"node" is text'],
  ['ns:', 3, 'Expected a value after "ns:"'],
  ['ns:a,', 5, 'Expected a value after ","'],
  ['a "b', 2, 'never closed'],
  ['x label:a=b=c', 11, ''],
  ['label>3', 0, 'label:app=web'],
  [':x', 0, 'Expected a key'],
])('the mistake in %j is placed and explained', (q, position, words) => {
  expect(failureOf({ q })).toEqual({
    code: 'bad-query',
    parameter: 'q',
    position,
    problem: expect.stringContaining(words),
    message: expect.stringContaining(words),
  });
});

test.each([
  [{ sort: '-restart' }, 'sort: there is no column "restart". Did you mean "restarts"?'],
  [{ sort: 'name,'.repeat(9) }, 'limit of 8 keys'],
  [{ fieldSelector: 'spec.nodename=a' }, 'Did you mean "spec.nodeName"?'],
  [{ labelSelector: 'a in (b' }, 'labelSelector, at position 7'],
  [{ q: `name:${'a,'.repeat(100)}a` }, 'limit of 100 values'],
  [{ q: `${'a,'.repeat(20)}a` }, 'limit of 20 terms'],
  [{ labelSelector: `${'!a,'.repeat(100)}a` }, 'limit of 100 requirements'],
  [{ labelColumns: 'not a key' }, 'labelColumns: '],
])('%j is refused with its cause', (parameters, words) => {
  expect(failureOf(parameters).message).toContain(words);
});

test('only a comparison with a time makes a plan depend on the clock', () => {
  expect(planOf({ q: 'age<1h' }).dependsOnTime).toBe(true);
  expect(planOf({ q: 'restarts>1', sort: 'age' }).dependsOnTime).toBe(false);
});
