import { bodyText, handler } from '@/app/api/handler';
import { deleteRuleRequest, ruleRequest, saveRuleRequest } from '@/lib/api/interpreter-requests';

export const GET = handler(
  ruleRequest,
  ({ runtime, input }) => runtime.interpreters.book.entry(input.name).object,
);

export const PUT = handler(saveRuleRequest, async ({ runtime, input, request }) =>
  runtime.interpreters.book.save(input.name, await bodyText(request), input.create),
);

export const DELETE = handler(deleteRuleRequest, async ({ runtime, input }) => {
  await runtime.interpreters.book.remove(input.name, input.resourceVersion);
  return { deleted: input.name };
});
