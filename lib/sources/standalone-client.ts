import type { ApiServerConfig } from './cluster-config';
import type { PluginGate } from './credentials/plugin-gate';
import { UserCredentials } from './credentials/user-credentials';
import { ClusterClient } from './transport/client';

/** A client for a few requests outside the fleet. Its credential plugin's prompts are not shown. */
export function standaloneClient(
  { endpoint, user }: ApiServerConfig,
  options: { gate: PluginGate; timeoutMs: number; signal: AbortSignal },
): ClusterClient {
  const unheard = { onChange: () => undefined, onRelease: () => undefined };
  return new ClusterClient(
    endpoint,
    new UserCredentials(user, { ...options, ...unheard }),
    options.signal,
  );
}
