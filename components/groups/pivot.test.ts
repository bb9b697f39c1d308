import { expect, test } from 'vitest';
import type { Group, Groups } from '@/lib/api/features/groups';
import type { Column } from '@/lib/api/window';
import { groupsCsv } from './csv';
import { ticksUpTo } from './ticks';

const column = (id: string): Column => ({ id, title: id, type: 'string' });

function group(values: Group['values'], count: number, cpu?: number): Group {
  const missing: Group['missing'] = cpu === undefined ? { cpu: count } : {};
  return { values, count, sums: { cpu: cpu ?? 0 }, missing, health: {} };
}

const ANSWER: Groups = {
  kind: 'pods',
  by: [column('image'), column('zone')],
  sum: [column('cpu')],
  groups: [group(['=a', 'z10'], 5, 0.25), group(['b', null], 3, 0), group(['=a', 'z9'], 1)],
  total: 9,
  unknown: 0,
  rest: { groups: 0, count: 0 },
  coverage: { complete: true, clusters: [] },
};

const linesOf = (layout: 'list' | 'pivot', largest: string) =>
  groupsCsv(ANSWER, { layout, largest }).text.trim().split('\r\n');

test("a pivot's CSV has a column for each value of the second key", () => {
  expect(linesOf('pivot', '')).toEqual(['image,z9,z10,(none)', "'=a,1,5,", 'b,,,3']);
});

test('a sum without any value is empty, and one of zero is not', () => {
  expect(linesOf('pivot', 'cpu').slice(1)).toEqual(["'=a,,0.25,", 'b,,,0']);
  expect(linesOf('list', '').slice(2)).toEqual(['b,,3,0,0', "'=a,z9,1,,1"]);
});

test("the file's name says if groups or objects are left out", () => {
  const nameOf = (change: Partial<Groups>) =>
    groupsCsv({ ...ANSWER, ...change }, { layout: 'pivot', largest: '' }).fileName;
  expect(nameOf({})).toBe('pods-pivot.csv');
  expect(nameOf({ unknown: 1 })).toBe('pods-pivot-incomplete.csv');
  expect(nameOf({ rest: { groups: 1, count: 1 } })).toBe('pods-pivot-incomplete.csv');
});

test("a chart's axis has round values that reach the largest", () => {
  expect(ticksUpTo(3, undefined)).toEqual([0, 1, 2, 3]);
  expect(ticksUpTo(730, undefined)).toEqual([0, 200, 400, 600, 800]);
  expect(ticksUpTo(7 * 2 ** 30, 'bytes').map((tick) => tick / 2 ** 30)).toEqual([0, 2, 4, 6, 8]);
  expect(ticksUpTo(0, 'cores')).toEqual([0, 1]);
});
