import { expect, test } from 'vitest';
import { valueAtField } from './conflicts';

const ports = [
  { port: 53, protocol: 'TCP', name: 'tcp' },
  { port: 53, protocol: 'UDP', name: 'udp' },
];
const OBJECT = { labels: { app: 'short', 'app.kubernetes.io/name': 'long' }, ports, args: ['a'] };

test.each([
  ['.labels.app', 'short'],
  ['.labels.app.kubernetes.io/name', 'long'],
  ['.ports[port=53,protocol="UDP"].name', 'udp'],
  ['.args', ['a']],
  ['.ports[port=54].name', ports],
])('the field %s is found, or else what holds it', (path, value) => {
  expect(valueAtField(OBJECT, path)).toEqual(value);
});
