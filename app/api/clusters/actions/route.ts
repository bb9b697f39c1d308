import { handler } from '@/app/api/handler';
import { clusterActionRequest } from '@/lib/api/requests';

export const POST = handler(clusterActionRequest, ({ runtime, input }) => {
  runtime.fleet.act(input);
  return runtime.board.current.items.find(({ name }) => name === input.cluster);
});
