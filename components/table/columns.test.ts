import { expect, test } from 'vitest';
import type { Row } from '@/lib/api/window';
import { healthReason, headingOf } from './columns';

test.each([
  ['CrashLoopBackOff', 'OOMKilled', 'OOMKilled'],
  ['Ready', 'KernelDeadlock', 'KernelDeadlock'],
  ['Init:CrashLoopBackOff', 'CrashLoopBackOff', ''],
])('beside the status %s, the reason %s shows as %j', (status, message, shown) => {
  const row = { health: { status: 'Degraded', message }, cells: { status } } as unknown as Row;
  expect(healthReason(row)).toBe(shown);
});

test("a path's heading is as much of its end as tells it from the others", () => {
  const columns = [
    '.spec.containers[*].securityContext.privileged',
    '.spec.containers[*].resources.limits.cpu',
    '.spec.initContainers[*].resources.limits.cpu',
    '.spec.nodeName',
  ].map((id) => ({ id, title: id, type: 'string' as const }));
  expect(columns.map((column) => headingOf(column, columns))).toEqual([
    '…securityContext.privileged',
    '…containers[*].resources.limits.cpu',
    '…initContainers[*].resources.limits.cpu',
    '.spec.nodeName',
  ]);
});
