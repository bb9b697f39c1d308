import { handler } from '@/app/api/handler';
import { exportRulesRequest } from '@/lib/api/interpreter-requests';

export const GET = handler(exportRulesRequest, ({ runtime, input }) => {
  const headers = {
    'content-type': 'application/yaml; charset=utf-8',
    'content-disposition': 'attachment; filename="customizations.yaml"',
    'cache-control': 'no-store',
  };
  return new Response(runtime.exportRules(input.name), { headers });
});
