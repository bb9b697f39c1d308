import { handler } from '@/app/api/handler';
import { instanceRequest } from '@/lib/api/requests';

export const POST = handler(instanceRequest, ({ runtime, input }) => {
  runtime.controllers.restart(input);
  return input;
});
