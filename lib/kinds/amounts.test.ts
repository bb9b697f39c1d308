import { expect, test } from 'vitest';
import { totalsOf } from './amounts';

const asks = (cpu, rest = {}) => ({ resources: { requests: { cpu } }, ...rest });
const sidecar = (cpu) => asks(cpu, { restartPolicy: 'Always' });

test.each([
  [{ containers: [asks('1'), asks('500m'), {}] }, 1.5],
  [{ initContainers: [asks('4')], containers: [asks('1')] }, 4],
  [{ initContainers: [sidecar('1'), asks('4')], containers: [asks('1')] }, 5],
  [{ initContainers: [asks('1'), sidecar('1')], containers: [asks('2')] }, 3],
  [{ ...asks('8'), containers: [asks('1')], overhead: { cpu: '250m' } }, 8.25],
])('the pod %j takes %d cores from its node', (spec, cores) => {
  expect(totalsOf(spec, 'requests').cpu).toBe(cores);
});

const limited = (memory) => ({ resources: { limits: { memory } } });

test.each([
  [{ containers: [limited('1Ki'), limited('2Ki')] }, 3072],
  [{ containers: [limited('1Ki'), {}] }, 0],
  [{ initContainers: [{}], containers: [limited('1Ki')] }, 1024],
  [{ initContainers: [{ restartPolicy: 'Always' }], containers: [limited('1Ki')] }, 0],
  [{ initContainers: [limited('4Ki')], containers: [limited('1Ki')] }, 4096],
  [{ ...limited('2Ki'), containers: [{}], overhead: { memory: '1Ki' } }, 3072],
  [{ containers: [{}], overhead: { memory: '1Ki' } }, 0],
])('the pod %j has a limit of %d bytes, where 0 is none', (spec, bytes) => {
  expect(totalsOf(spec, 'limits').memory).toBe(bytes);
});
