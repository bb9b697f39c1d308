import fc from 'fast-check';
import { expect, test } from 'vitest';
import { podNamePattern } from './pod-names';

const ALPHABET = 'bcdfghjklmnpqrstvwxz2456789';

function owns(kind: string, name: string, pod: string, spec = {}, replicaSets: string[] = []) {
  const pattern = podNamePattern(kind, { metadata: { name }, spec }, replicaSets);
  return new RegExp(`^(?:${pattern})$`).test(pod);
}

const generated = (owner: string) => `${`${owner}-`.slice(0, 58)}x2k9z`;

test("a Deployment's pods match at every length of name, and those of a longer name do not", () => {
  const hashes = fc
    .integer({ min: 100_000, max: 2 ** 32 - 1 })
    .map((hash) => [...`${hash}`].map((digit) => ALPHABET[digit.charCodeAt(0) % 27]).join(''));
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 70 }), hashes, (length, hash) => {
      const name = 'a'.repeat(length);
      expect(owns('deployments.apps', name, generated(`${name}-${hash}`))).toBe(true);
      // Beyond this length the pods' names no longer differ.
      if (length > 56) return;
      expect(owns('deployments.apps', name, generated(`${name}-api-${hash}`))).toBe(false);
      expect(owns('deployments.apps', name, generated(`${name}-api`))).toBe(false);
    }),
    { numRuns: 500 },
  );
});

test('each kind matches its own pods, and not those of another kind with its name', () => {
  const pods = {
    'deployments.apps': 'a.b-7c9d8f6b54-x2k9z',
    'statefulsets.apps': 'a.b-12',
    'daemonsets.apps': 'a.b-x2k9z',
    'cronjobs.batch': 'a.b-29123456-x2k9z',
  };
  for (const [kind, own] of Object.entries(pods)) {
    const all = [...Object.values(pods), own.replace('.', 'x')];
    expect(all.filter((pod) => owns(kind, 'a.b', pod))).toEqual([own]);
  }
});

test('an adopted ReplicaSet and an indexed Job have their pods too', () => {
  expect(owns('deployments.apps', 'web', 'legacy-x2k9z', {}, ['legacy'])).toBe(true);
  expect(owns('jobs.batch', 'web', 'web-3-x2k9z', { completionMode: 'Indexed' })).toBe(true);
});
