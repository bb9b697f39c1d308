import { expect, test } from 'vitest';
import { colourOf } from './cluster-colours';

const marksOf = (size: number) => {
  const fleet = Array.from({ length: size }, (_, index) => `prod-${index}`);
  return fleet.map((name) => colourOf(name, fleet));
};

test.each([2, 7, 49])('no two of %i clusters have the same mark', (size) => {
  expect(new Set(marksOf(size)).size).toBe(size);
});

test('any two colours are far apart', () => {
  const colours = marksOf(7)
    .filter((mark) => mark.startsWith('#'))
    .map((hex) => [...Buffer.from(hex.slice(1), 'hex')]);
  const distances = colours.flatMap((one, at) =>
    colours
      .slice(0, at)
      .map((other) => Math.hypot(...one.map((part, index) => part - other[index]))),
  );
  expect(distances).toHaveLength(15);
  expect(Math.min(...distances)).toBeGreaterThan(90);
});

test('only one colour is a purple', () => {
  const purples = marksOf(7)
    .filter((mark) => mark.startsWith('#'))
    .map((hex) => [...Buffer.from(hex.slice(1), 'hex')])
    .filter(([red, green, blue]) => blue > red && red > green);
  expect(purples).toHaveLength(1);
});
