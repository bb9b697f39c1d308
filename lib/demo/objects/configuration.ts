import { TEAMS } from '@/lib/demo/catalogue/workloads';
import type { KubeObject } from '@/lib/kube/object';
import { assemble, type Identity } from './metadata';

export function buildNamespace(identity: Identity): KubeObject {
  const { name } = identity;
  return assemble(identity, {
    metadata: { labels: { 'kubernetes.io/metadata.name': name, team: TEAMS[name] ?? 'platform' } },
    spec: { finalizers: ['kubernetes'] },
    status: { phase: 'Active' },
  });
}

export function buildConfigMap(identity: Identity, data: Record<string, string>): KubeObject {
  return assemble(identity, { data });
}

export function buildSecret(identity: Identity, type: string, keys: string[]): KubeObject {
  const placeholder = Buffer.from('a placeholder in the demo fleet').toString('base64');
  const data = Object.fromEntries(keys.map((key) => [key, placeholder]));
  return assemble(identity, { type, data });
}
