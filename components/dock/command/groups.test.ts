import { expect, test } from 'vitest';
import { describeGroups, splitWords, withResult } from './groups';

const result = (name, digest, stdout = digest) => ({
  target: { name },
  container: 'app',
  exitCode: 0,
  stdout,
  stderr: '',
  digest,
});

test('equal results form one group, and the largest comes first', () => {
  const groups = [result('a', 'that'), result('b', 'this'), result('c', 'this')].reduce(
    withResult,
    [],
  );
  expect(groups.map(({ stdout, pods }) => [stdout, pods.map(({ name }) => name)])).toEqual([
    ['this', ['b', 'c']],
    ['that', ['a']],
  ]);
});

test('many long outputs are not all kept, and those that are cut say so', () => {
  const long = 'x'.repeat(1_000_000);
  const groups = Array.from({ length: 200 }, (_, index) => result('a', `${index}`, long)).reduce(
    withResult,
    [],
  );
  expect(groups).toHaveLength(200);
  expect(groups.reduce((sum, { stdout }) => sum + stdout.length, 0)).toBeLessThan(40_000_000);
  expect(groups.every(({ stdout, truncated }) => (stdout === long) !== Boolean(truncated))).toBe(
    true,
  );
});

test('without a shell, only spaces and quotes mean anything in a command', () => {
  expect(splitWords(`  /app  --name="a b" '' "it's" $HOME|*`)).toEqual([
    '/app',
    '--name=a b',
    '',
    "it's",
    '$HOME|*',
  ]);
  expect(() => splitWords('echo "open')).toThrow('not closed');
});

test('a command that may still be running is not said to have failed', () => {
  const done = { exitCode: 0, pods: [{}, {}] };
  const failed = { exitCode: 1, pods: [{}] };
  const lost = { exitCode: null, mayBeRunning: true, pods: [{}, {}, {}] };
  expect([[done], [done, failed], [lost], [done, failed, lost]].map(describeGroups)).toEqual([
    'succeeded in 2 pods.',
    'failed in 1 of 3 pods.',
    'may still be running in 3 of 3 pods.',
    'failed in 1 and may still be running in 3 of 6 pods.',
  ]);
});
