import type { Dependency } from '@/lib/api/features/interpreter-operations';
import type { Field } from './field';
import { dependenciesOf } from './pod-dependencies';

/** For a kind that has a pod's spec at this path. */
export function podSpecDependencies(path: string): (object: Field) => Dependency[] {
  return (object) => dependenciesOf(object.at(...path.split('.')), namespaceOf(object));
}

export const workloadDependencies = podSpecDependencies('spec.template.spec');

/** A claim that is named after one of the set's templates is made by the set. */
export function statefulSetDependencies(set: Field): Dependency[] {
  const templates = set.at('spec', 'volumeClaimTemplates').items();
  const made = new Set(templates.map((template) => template.at('metadata', 'name').text()));
  return workloadDependencies(set).filter(
    ({ kind, name = '' }) => kind !== 'PersistentVolumeClaim' || !made.has(name),
  );
}

/** An entry without a secret uses the controller's own certificate. */
export function ingressDependencies(ingress: Field): Dependency[] {
  const entries = ingress.at('spec', 'tls').items();
  const names = new Set(entries.map((entry) => entry.at('secretName').text()));
  names.delete('');
  return [...names].map((name) => ({ apiVersion: 'v1', kind: 'Secret', ...beside(ingress), name }));
}

export function serviceImportDependencies(serviceImport: Field): Dependency[] {
  const name = `derived-${serviceImport.at('metadata', 'name').text()}`;
  return [
    { apiVersion: 'v1', kind: 'Service', ...beside(serviceImport), name },
    {
      apiVersion: 'discovery.k8s.io/v1',
      kind: 'EndpointSlice',
      ...beside(serviceImport),
      labelSelector: { matchLabels: { 'kubernetes.io/service-name': name } },
    },
  ];
}

function beside(object: Field): Pick<Dependency, 'namespace'> {
  const namespace = namespaceOf(object);
  return namespace ? { namespace } : {};
}

function namespaceOf(object: Field): string {
  return object.at('metadata', 'namespace').text();
}
