import { handler } from '@/app/api/handler';
import { noParameters } from '@/lib/api/requests';

export const GET = handler(noParameters, ({ runtime }) => runtime.registries.report());
