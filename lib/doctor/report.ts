import { groupBy } from '@/lib/scatter/aggregate';
import type { Finding, Lack } from './examine';
import { grantsOf, resourceOf } from './grants';

export type Outcome = 'ok' | 'limited' | 'failed';

/** No review of the server's own account can check this, so it is printed for every team. */
export const IMPERSONATION_NOTE = `Users are impersonated by name and group, so each needs Kubernetes RBAC bindings in each cluster.
EKS access policies and Azure RBAC role assignments do not apply to an impersonated user.
`;

export function outcomeOf(finding: Finding): Outcome {
  if (finding.failure !== undefined) return 'failed';
  const { lacks, unserved, reviewFailure } = finding;
  if (lacks.some(({ need, allowedIn }) => need.isVital && allowedIn.length === 0)) return 'failed';
  return lacks.length > 0 || unserved.length > 0 || reviewFailure ? 'limited' : 'ok';
}

/** One context's paragraph. */
export function describeFinding(finding: Finding): string {
  const { name, origin, apiServer } = finding.config;
  const lines: [title: string, text: string][] = [['From', origin]];
  if (apiServer) lines.push(['Server', apiServer.endpoint.server]);
  if (finding.failure === undefined) lines.push(...linesOf(finding));
  else lines.push(['Connects', `no: ${finding.failure}`], ['To do', finding.advice]);
  const body = lines.map(([title, text]) => `  ${title.padEnd(9)} ${printable(text)}\n`);
  return `${printable(name)}: ${outcomeOf(finding)}\n${body.join('')}`;
}

function linesOf(finding: Extract<Finding, { lacks: Lack[] }>): [string, string][] {
  const { version, identity, lacks, unserved, reviewFailure, config } = finding;
  const groups = identity?.groups.length ? `, in ${identity.groups.join(', ')}` : '';
  const lines: [string, string][] = [
    ['Connects', version ? `yes, Kubernetes ${version}` : 'yes'],
    ['You are', identity ? identity.user + groups : 'not known: the server does not say'],
  ];
  for (const { kind, otherwise } of unserved) lines.push(['Unserved', `${kind}, ${otherwise}`]);
  if (unserved.length > 0)
    lines.push(['To do', 'Without Karmada there, apply the CRDs in the deploy folder.']);
  if (reviewFailure)
    lines.push(['Access', `some permissions could not be checked: ${reviewFailure}`]);
  else if (lacks.length === 0) lines.push(['Access', 'all the permissions that were checked']);
  for (const alike of groupBy(
    lacks,
    ({ need, allowedIn }) => `${need.verb} ${need.otherwise} ${allowedIn}`,
  )) {
    const [{ need, allowedIn }] = alike as [Lack];
    const effect =
      allowedIn.length > 0
        ? ` across the cluster, though it is allowed in ${allowedIn.join(', ')}`
        : `, ${need.otherwise}`;
    lines.push(['Missing', `${need.verb} ${alike.map(resourceOf).join(', ')}${effect}`]);
  }
  if (lacks.length === 0) return lines;
  if (
    lacks.some(({ need, allowedIn }) => need.isVital && need.isNamespaced && allowedIn.length === 0)
  ) {
    lines.push([
      'To do',
      'If your permissions are in other namespaces, name them with --namespace.',
    ]);
  }
  for (const { purpose, commands } of grantsOf(lacks, identity?.user ?? 'YOUR_NAME')) {
    lines.push(['To do', `${purpose}, have an admin of ${config.name} run:`]);
    for (const command of commands) lines.push(['', command]);
  }
  return lines;
}

/**
 * Removes control characters, so that text from a server or a plugin cannot control the terminal.
 */
export function printable(text: string): string {
  return text.replace(/\s*\n\s*/g, ' ').replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, '\ufffd');
}
