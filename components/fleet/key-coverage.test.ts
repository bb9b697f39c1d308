import { expect, test } from 'vitest';
import type { ClusterCoverage, Coverage, KeyCoverage } from '@/lib/api/coverage';
import { linesOfObjects } from './key-coverage';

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

test('a join that is not permitted is told from rows that are not', () => {
  const cause = { reason: 'KeyNotPermitted', message: 'you may not list nodes' } as const;
  const key = { key: 'nodes', clusters: ['east', 'west'], ...cause };
  const limited = { state: 'partial', cutByRights: true, ...cause } as const;
  const west = line('west', {
    ...limited,
    reason: 'NotPermitted',
    message: 'you may list only shop',
  });
  const coverage = coverageWith(key, line('east', limited), west);
  expect(linesOfObjects(coverage)).toEqual([west]);
});
