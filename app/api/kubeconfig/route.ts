import { download, handler } from '@/app/api/handler';
import { noParameters } from '@/lib/api/requests';

export const GET = handler(noParameters, ({ runtime, caller, request }) => {
  const text = runtime.kubeconfig((name) => request.headers.get(name), caller.scope);
  return download('fleetglass.kubeconfig', 'application/yaml', text);
});
