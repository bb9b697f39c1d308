import { handler } from '@/app/api/handler';
import { cachePreviewRequest } from '@/lib/api/registry-requests';

export const POST = handler(cachePreviewRequest, ({ runtime, input }) =>
  runtime.registries.preview(input),
);
