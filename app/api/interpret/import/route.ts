import { handler } from '@/app/api/handler';
import { importRequest } from '@/lib/api/interpreter-requests';

export const POST = handler(importRequest, ({ runtime, input }) => runtime.importRules(input));
