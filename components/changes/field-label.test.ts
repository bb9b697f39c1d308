import { expect, test } from 'vitest';
import { fieldLabel } from './field-label';

test.each([
  ['spec.containers[name=app].env[name=LOG_LEVEL].value', 'LOG_LEVEL'],
  [
    'spec.containers[name=app].env[name=DB].valueFrom.secretKeyRef.key',
    'DB valueFrom.secretKeyRef.key',
  ],
  ['spec.ports[name=http].port', 'http port'],
  ['spec.containers[name=app].image', 'image'],
  ['spec.containers[name=app].args[2]', 'args[2]'],
  ['data["redis.conf"]', 'redis.conf'],
  ['spec.replicas', 'replicas'],
])('a change of %s is called %s', (path, label) => {
  expect(fieldLabel(path)).toBe(label);
});
