import { setTimeout } from 'node:timers/promises';
import type { RealCluster } from '@/e2e/support/servers/real-fleet';
import { clientOf, type Product } from './product';

export const PROXY_SECRET = 'a-secret-that-only-the-proxy-knows';

/** For `startProduct`, with the arguments given. */
export function behindProxy(
  args: string[],
  env = {},
): { args: string[]; env: Record<string, string> } {
  return { args: ['--auth', 'proxy', ...args], env: { FLEETGLASS_TOKEN: PROXY_SECRET, ...env } };
}

/** The product as a front proxy would reach it for this user. */
export function asUser<Server extends Product>(
  product: Server,
  name: string,
  groups: string[] = [],
): Server {
  const headers = {
    authorization: `Bearer ${PROXY_SECRET}`,
    'x-forwarded-user': Buffer.from(name).toString('latin1'),
    'x-forwarded-groups': groups.join(','),
  };
  return { ...product, ...clientOf(product.url, headers) };
}

export interface Grant {
  /** Without a namespace, the role is cluster-wide. */
  namespace?: string;
  subject: { kind: 'User' | 'Group'; name: string };
  /** Without rules, the binding names a role that does not exist. */
  rules?: object[];
}

const RBAC = 'rbac.authorization.k8s.io';
const MARKS = 'marks.example.test';
let grants = 0;

/** Makes a role, binds it, and waits until that is in force. Returns the binding's path. */
export async function grant(cluster: RealCluster, given: Grant): Promise<string> {
  const { namespace, subject, rules } = given;
  const metadata = { name: `grant-${grants++}` };
  const base = `/apis/${RBAC}/v1/${namespace ? `namespaces/${namespace}/` : 'cluster'}`;
  // No other role grants this, so a review of it shows when the authorizer has seen this role.
  const mark = { apiGroups: [MARKS], resources: [metadata.name], verbs: ['get'] };
  if (rules) await cluster.create(`${base}roles`, { metadata, rules: [...rules, mark] });
  await cluster.create(`${base}rolebindings`, {
    metadata,
    subjects: [{ ...subject, apiGroup: RBAC }],
    roleRef: { apiGroup: RBAC, kind: namespace ? 'Role' : 'ClusterRole', name: metadata.name },
  });
  while (rules && !(await hasMark(cluster, given, metadata.name))) await setTimeout(10);
  return `${base}rolebindings/${metadata.name}`;
}

async function hasMark(cluster: RealCluster, given: Grant, resource: string): Promise<boolean> {
  const { namespace, subject } = given;
  const who = subject.kind === 'User' ? { user: subject.name } : { groups: [subject.name] };
  const resourceAttributes = { namespace, group: MARKS, resource, verb: 'get' };
  const { json } = await cluster.request<{ status: { allowed: boolean } }>(
    'POST',
    '/apis/authorization.k8s.io/v1/subjectaccessreviews',
    { spec: { ...who, resourceAttributes } },
  );
  return json.status.allowed;
}

export function may(verbs: string[], resources: string[], more = {}): object {
  return { apiGroups: ['*'], resources, verbs, ...more };
}
