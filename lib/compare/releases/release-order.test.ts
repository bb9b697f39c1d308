import { expect, test } from 'vitest';
import { describeReleases, imageSetOf, orderReleases } from './release-order';

function order(...copies: string[]): string[] {
  const { basis, sets } = orderReleases(
    copies.map((images) => ({ set: imageSetOf(images.split(' ')), count: 1 })),
  );
  return [basis, ...describeReleases(sets).map(({ label }) => label)];
}

test.each([
  ['by number', ['a:1.9', 'a:1.9', 'a:1.10'], ['newest', '1.10', '1.9']],
  ['after its candidate', ['a:v2.0-rc1', 'a:v2.0-rc1', 'a:v2.0'], ['newest', 'v2.0', 'v2.0-rc1']],
  [
    'by count where tags are commits',
    ['a:9f3c1aa', 'a:1234567', 'a:9f3c1aa'],
    ['commonest', '9f3c1aa', '1234567'],
  ],
  ['whatever the registry', ['eu.io:5000/a:1', 'docker.io/library/a:1', 'a:1'], ['commonest', '1']],
  ['by the image that differs', ['a:1 proxy:7', 'a:1 proxy:8'], ['newest', '8', '7']],
  [
    'by digest under one tag',
    ['a:1@sha256:aaaaaaaa', 'a:1@sha256:bbbbbbbb'],
    ['tied', '1@aaaaaaa', '1@bbbbbbb'],
  ],
  ['after its snapshot', ['a:2.0-SNAPSHOT', 'a:2.0'], ['newest', '2.0', '2.0-SNAPSHOT']],
  ['after its dev build', ['a:2.0-dev.5', 'a:2.0'], ['newest', '2.0', '2.0-dev.5']],
  ['before its revision', ['a:1.2.3', 'a:1.2.3-r1'], ['newest', '1.2.3-r1', '1.2.3']],
  [
    'by count for short commits',
    ['a:a1b2c3', 'a:a1b2c3', 'a:a9b2c3'],
    ['commonest', 'a1b2c3', 'a9b2c3'],
  ],
  ['by date', ['a:20251231', 'a:20251231', 'a:20260102'], ['newest', '20260102', '20251231']],
  ['by revision', ['a:1.4.0-r2', 'a:1.4.0-r10'], ['newest', '1.4.0-r10', '1.4.0-r2']],
  [
    'by build',
    ['a:main-9-ffe01ab', 'a:main-10-0c1d2e3'],
    ['newest', 'main-10-0c1d2e3', 'main-9-ffe01ab'],
  ],
  [
    'nowhere between two commits',
    ['a:1.0-a123456', 'a:1.0-a654321'],
    ['tied', '1.0-a123456', '1.0-a654321'],
  ],
  ['nowhere between a date and a version', ['a:20260102', 'a:3.1'], ['tied', '20260102', '3.1']],
])('the release to measure against is found %s', (_, copies, expected) => {
  expect(order(...copies)).toEqual(expected);
});
