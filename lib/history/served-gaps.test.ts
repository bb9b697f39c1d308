import { expect, test } from 'vitest';
import { servedGaps } from './served-gaps';

const KIND = 'apps.example.com';
const GAP = { kinds: [KIND], from: '2026-01-01T00:00:00.000Z', to: null, cause: 'not watched' };
const catalog = (...kinds) => ({ resources: new Set(kinds), failedGroups: new Set() });

test('a kind has no gap in a cluster that never had its CRD', () => {
  const catalogs = { has: catalog(KIND), had: catalog(), never: catalog() };
  const found = {
    gaps: [{ ...GAP, clusters: ['had', 'has', 'never', 'unknown'] }],
    definitions: [{ cluster: 'had', name: KIND }],
  };
  expect(servedGaps(found, (cluster) => catalogs[cluster])).toEqual([
    { ...GAP, clusters: ['had', 'has', 'unknown'] },
  ]);
});

test("a kind's gap ends when its CRD is deleted, unless the cluster serves it again", () => {
  const deletions = {
    before: '2025-12-31T00:00:00.000Z',
    during: '2026-01-01T06:00:00.000Z',
    again: '2026-01-01T06:00:00.000Z',
  };
  const found = {
    gaps: [{ ...GAP, clusters: Object.keys(deletions) }],
    definitions: Object.entries(deletions).map(([cluster, at]) => {
      return { cluster, name: KIND, deletedAt: Date.parse(at) };
    }),
  };
  expect(servedGaps(found, (name) => (name === 'again' ? catalog(KIND) : catalog()))).toEqual([
    { ...GAP, clusters: ['again'] },
    { ...GAP, clusters: ['during'], to: deletions.during },
  ]);
});
