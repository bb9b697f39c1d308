import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { parseLosslessJson } from '@/lib/kube/json';
import { toYaml } from './writer';

test.each([
  'on',
  'yes',
  'y',
  'N',
  '0644',
  '0o644',
  '1e3',
  '1_000',
  '12:30',
  '2026-01-01',
  '~',
  '',
  '<<',
])('the string %j stays a string in YAML 1.1 and 1.2', (text) => {
  const yaml = toYaml({ [text]: text });
  for (const version of ['1.1', '1.2']) expect(parse(yaml, { version })).toEqual({ [text]: text });
});

test('a mode is written in decimal, and a 64-bit integer keeps every digit', () => {
  const json = '{"mode":420,"big":[-9007199254740993],"text":"9007199254740993 \\" 1","x":1.5e300}';
  expect(toYaml(parseLosslessJson(json))).toBe(
    'mode: 420\nbig:\n- -9007199254740993\ntext: 9007199254740993 " 1\nx: 1.5e+300\n',
  );
});
