import { expect, test } from 'vitest';
import type { ClusterCoverage, Coverage, KeyCoverage } from '@/lib/api/coverage';
import { affectsAnswer, decidingKey, linesOfObjects } from './key-coverage';

const line = (name: string, rest: Partial<ClusterCoverage> = {}): ClusterCoverage => ({
  name,
  state: 'live',
  message: '',
  since: '',
  ...rest,
});

const coverageWith = (key: KeyCoverage, ...clusters: ClusterCoverage[]): Coverage => ({
  complete: false,
  clusters,
  keys: [key],
});

test('a path that is being read decides the rows only if the lines say so too', () => {
  const cause = { reason: 'ReadingField', message: '.a is being read' } as const;
  const key = { key: '.a', clusters: ['east'], ...cause };
  expect(decidingKey(coverageWith(key, line('east')))).toBeUndefined();
  expect(decidingKey(coverageWith(key, line('east', { state: 'syncing', ...cause })))).toBe(key);
});

test('a join that is not permitted is told from rows that are not', () => {
  const cause = { reason: 'NotPermitted', message: 'you may not list nodes' } as const;
  const key = { key: 'nodes', clusters: ['east', 'west'], ...cause };
  const limited = { state: 'partial', cutByRights: true, ...cause } as const;
  const west = line('west', { ...limited, message: 'you may list only shop' });
  const coverage = coverageWith(key, line('east', limited), west);
  expect(linesOfObjects(coverage)).toEqual([west]);
  expect(affectsAnswer(key, coverage)).toBe(true);
});
