import { expect, test } from 'vitest';
import { samplePod } from './pod';

const NOW = Date.UTC(2026, 0, 1);
const pods = Array.from({ length: 500 }, (_, index) => samplePod('seed', index, NOW));

test('a sample pod is about 8 kB of JSON', () => {
  const sizes = pods.map((pod) => JSON.stringify(pod).length);
  expect(Math.min(...sizes)).toBeGreaterThan(7000);
  expect(Math.max(...sizes)).toBeLessThan(9000);
});

test('sample pods repeat for a seed, and share no name, uid or container id', () => {
  expect(samplePod('seed', 7, NOW)).toEqual(pods[7]);
  expect(samplePod('other', 7, NOW).metadata.uid).not.toBe(pods[7].metadata.uid);
  const ids = pods.flatMap(({ metadata, status }) => [
    metadata.name,
    metadata.uid,
    status.containerStatuses[0].containerID,
  ]);
  expect(new Set(ids).size).toBe(1500);
});
