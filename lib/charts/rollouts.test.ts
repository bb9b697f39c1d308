import { expect, test } from 'vitest';
import type { Change } from '@/lib/api/features/changes';
import { rolloutsOf } from './rollouts';

const IMAGE = 'spec.template.spec.containers[0].image';

function change(seconds: number, path: string, after: unknown, late = false): Change {
  return { at: new Date(seconds * 1000).toISOString(), late, fields: [{ path, after }] } as Change;
}

test('a release is marked once, its quick rollback too, and scaling or a late change not at all', () => {
  const release = { name: 'web-b', at: 100_000, revision: 5, images: ['web:2'] };
  const changes = [
    change(300, IMAGE, 'web:3', true),
    change(200, 'spec.replicas', 3),
    change(115, IMAGE, 'web:1'),
    change(100.4, IMAGE, 'web:2'),
  ];
  expect(rolloutsOf([release], changes)).toEqual([
    { at: 100_000, revision: 5, images: ['web:2'] },
    { at: 115_000, revision: null, images: ['web:1'] },
  ]);
});
