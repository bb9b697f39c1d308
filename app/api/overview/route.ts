import { handler } from '@/app/api/handler';
import { overviewOnceRequest } from '@/lib/api/overview';

/** What is broken across the fleet. */
export const GET = handler(overviewOnceRequest, ({ runtime, input, caller }) =>
  runtime.readings.read('overview', input, caller),
);
