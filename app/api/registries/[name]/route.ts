import { bodyText, handler } from '@/app/api/handler';
import * as requests from '@/lib/api/registry-requests';

export const GET = handler(
  requests.registryRequest,
  ({ runtime, input }) => runtime.registries.book.entry(input.name).object,
);

export const PUT = handler(requests.saveRegistryRequest, async ({ runtime, input, request }) =>
  runtime.registries.book.save(input.name, await bodyText(request), input.create),
);

export const DELETE = handler(requests.deleteRegistryRequest, async ({ runtime, input }) => {
  await runtime.registries.book.remove(input.name, input.resourceVersion);
  return { deleted: input.name };
});
