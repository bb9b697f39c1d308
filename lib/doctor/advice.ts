import type { ApiServerConfig } from '@/lib/sources/cluster-config';
import type { Failure } from '@/lib/sources/source-error';

/** By what the failure's message says. The first that matches applies. */
const BY_MESSAGE: [RegExp, string][] = [
  [/^proxy /, 'Check "proxy-url" in the kubeconfig, and HTTPS_PROXY and NO_PROXY.'],
  [
    /does not resolve/,
    "Check the server's name in the kubeconfig. A private cluster may need its VPN.",
  ],
  [
    /connection refused/,
    'Nothing listens there. Start the cluster or its tunnel, or correct "server" in the kubeconfig.',
  ],
  [/does not speak TLS/, 'Check the scheme and the port of "server" in the kubeconfig.'],
  [
    /altnames|does not match/i,
    'The certificate is for another name. Use that name, or set "tls-server-name".',
  ],
  [
    /certificate has expired|not yet valid/,
    "Check this machine's clock. If that is right, the certificate must be renewed.",
  ],
  [
    /self.signed|unable to (get|verify)|certificate signature/,
    'The kubeconfig\'s "certificate-authority" is missing, or is not the cluster\'s. If the cluster was made anew, get its kubeconfig again.',
  ],
  [/is not installed/, 'Install the plugin, or correct its "command" in the kubeconfig.'],
  [
    /is this a Kubernetes API server/,
    'Check "server" in the kubeconfig. A login page or a proxy may be answering.',
  ],
];

/** What to do about a context that does not connect. */
export function adviceFor(
  { reason, message }: Failure,
  { user, endpoint }: ApiServerConfig,
): string {
  const known = BY_MESSAGE.find(([pattern]) => pattern.test(message));
  if (known) return known[1];
  if (reason === 'unreachable' || reason === 'timeout') {
    return 'Check the VPN, the firewall, and which addresses the cluster lets in.';
  }
  if (reason === 'throttled') return 'The API server is overloaded. Try again later.';
  if (endpoint.server.startsWith('http:') && message.includes('HTTP 400')) {
    return '"server" in the kubeconfig begins with http://, and probably needs https://.';
  }
  if (reason !== 'unauthorized')
    return 'Check "server" in the kubeconfig, and the health of the API server.';
  if (user.exec) return `Run "${user.exec.command}" in a terminal, and sign in as it asks.`;
  if (user.oidc) return 'Sign in at the OpenID provider again, as you do for kubectl.';
  if (user.clientCertificate)
    return 'The client certificate may have expired. Get a new kubeconfig.';
  return 'The token may have expired. Get a new one, or a new kubeconfig.';
}
