import type { Dependency } from '@/lib/api/features/interpreter-operations';
import { REFERENCES } from '@/lib/kinds/references';
import { Field } from './field';

/** Each object that a pod template refers to, once, grouped by kind. */
export function podDependencies(template: unknown, namespace: string): Dependency[] {
  return dependenciesOf(new Field(template).at('spec'), namespace);
}

export function dependenciesOf(podSpec: Field, namespace: string): Dependency[] {
  return Object.entries(REFERENCES).flatMap(([kind, paths]) => {
    const names = new Set(paths.flatMap((path) => namesAt(podSpec, path)));
    names.delete('');
    // Every namespace has this account already.
    if (kind === 'ServiceAccount') names.delete('default');
    return [...names].map((name) => ({
      apiVersion: 'v1',
      kind,
      ...(namespace && { namespace }),
      name,
    }));
  });
}

function namesAt(spec: Field, path: string): string[] {
  let fields = [spec];
  for (const step of path.split('.')) {
    const present = fields.filter((field) => field.isSet);
    fields = present.flatMap((field) => (step === '*' ? field.items() : field.at(step)));
  }
  return fields.map((field) => field.text());
}
