import { expect, test } from 'vitest';
import type { Row } from '@/lib/api/window';
import { healthReason } from './columns';

test.each([
  ['CrashLoopBackOff', 'OOMKilled', 'OOMKilled'],
  ['Ready', 'KernelDeadlock', 'KernelDeadlock'],
  ['Init:CrashLoopBackOff', 'CrashLoopBackOff', ''],
])('beside the status %s, the reason %s shows as %j', (status, message, shown) => {
  const row = { health: { status: 'Degraded', message }, cells: { status } } as unknown as Row;
  expect(healthReason(row)).toBe(shown);
});
