import { expect, test } from 'vitest';
import { servedGaps } from './served-gaps';

test('a kind has no gap in a cluster that never had its CRD', () => {
  const kind = 'apps.example.com';
  const gap = { kinds: [kind], from: '2026-01-01T00:00:00.000Z', to: null, cause: 'not watched' };
  const catalog = (...kinds) => ({ resources: new Set(kinds), failedGroups: new Set() });
  const catalogs = { has: catalog(kind), had: catalog(), never: catalog() };
  const found = {
    gaps: [{ ...gap, clusters: ['had', 'has', 'never', 'unknown'] }],
    definitions: [{ cluster: 'had', name: kind }],
  };
  expect(servedGaps(found, (cluster) => catalogs[cluster])).toEqual([
    { ...gap, clusters: ['had', 'has', 'unknown'] },
  ]);
});
