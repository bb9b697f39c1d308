import type { FailureReason } from '@/lib/api/reasons';
import type { ApiServerConfig } from '@/lib/sources/cluster-config';
import type { SourceError } from '@/lib/sources/source-error';

const ADVICE: Partial<Record<FailureReason, string>> = {
  ProxyFailed: 'Check "proxy-url" in the kubeconfig, and HTTPS_PROXY and NO_PROXY.',
  HostNotFound: "Check the server's name in the kubeconfig. A private cluster may need its VPN.",
  ConnectionRefused:
    'Nothing listens there. Start the cluster or its tunnel, or correct "server" in the kubeconfig.',
  NotTls: 'Check the scheme and the port of "server" in the kubeconfig.',
  CertificateNameMismatch:
    'The certificate is for another name. Use that name, or set "tls-server-name".',
  CertificateExpired:
    "Check this machine's clock. If that is right, the certificate must be renewed.",
  CertificateUntrusted:
    'The kubeconfig\'s "certificate-authority" is missing, or is not the cluster\'s. If the cluster was made anew, get its kubeconfig again.',
  PluginNotInstalled: 'Install the plugin, or correct its "command" in the kubeconfig.',
  NotKubernetes: 'Check "server" in the kubeconfig. A login page or a proxy may be answering.',
};

const OVERLOADED = 'The API server is overloaded. Try again later.';

/** What to do when `--in-cluster` does not connect. There is no kubeconfig to correct. */
export function adviceInCluster({ code }: SourceError): string {
  if (code === 'throttled') return OVERLOADED;
  if (code === 'unauthorized') {
    return "Check that the pod's ServiceAccount still exists, and restart the pod.";
  }
  return "Check the pod's NetworkPolicies, HTTPS_PROXY and NO_PROXY, and the health of the API server.";
}

/** What to do about a context that does not connect. */
export function adviceFor(
  { code, reason, status }: SourceError,
  { user, endpoint }: ApiServerConfig,
): string {
  const known = ADVICE[reason];
  if (known) return known;
  if (code === 'unreachable' || code === 'timeout') {
    return 'Check the VPN, the firewall, and which addresses the cluster lets in.';
  }
  if (code === 'throttled') return OVERLOADED;
  if (endpoint.server.startsWith('http:') && status === 400) {
    return '"server" in the kubeconfig begins with http://, and probably needs https://.';
  }
  if (code !== 'unauthorized')
    return 'Check "server" in the kubeconfig, and the health of the API server.';
  if (user.exec) return `Run "${user.exec.command}" in a terminal, and sign in as it asks.`;
  if (user.oidc) return 'Sign in at the OpenID provider again, as you do for kubectl.';
  if (user.clientCertificate)
    return 'The client certificate may have expired. Get a new kubeconfig.';
  return 'The token may have expired. Get a new one, or a new kubeconfig.';
}
