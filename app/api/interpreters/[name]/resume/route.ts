import { handler } from '@/app/api/handler';
import { ruleRequest } from '@/lib/api/interpreter-requests';

export const POST = handler(ruleRequest, ({ runtime, input }) => {
  runtime.interpreters.resume(input.name);
  return { resumed: input.name };
});
