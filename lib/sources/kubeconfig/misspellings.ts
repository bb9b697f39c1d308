import { nearMiss } from '@/lib/api/suggest';
import { isRecord, valueAt } from '@/lib/kube/object';
import type { YamlDocument } from '@/lib/yaml/reader';
import { clusterSchema, contextSchema, execSchema, userSchema } from './schema';

const TOP = [
  'apiVersion',
  'kind',
  'clusters',
  'users',
  'contexts',
  'current-context',
  'preferences',
];

const FIELDS = {
  cluster: Object.keys(clusterSchema.shape),
  user: Object.keys(userSchema.shape),
  context: Object.keys(contextSchema.shape),
};

/** kubectl ignores fields that it does not know, and so do we. Those that look like slips are named. */
export function misspellingsIn({ value, lineOf }: YamlDocument): string[] {
  function slipsIn(map: unknown, path: PropertyKey[], known: string[]): string[] {
    return Object.keys(isRecord(map) ? map : {}).flatMap((key) => {
      const meant = nearMiss(key, [...known, 'extensions']);
      return meant
        ? `line ${lineOf([...path, key])}: "${key}" is ignored. Did you mean "${meant}"?`
        : [];
    });
  }
  const inEntries = Object.entries(FIELDS).flatMap(([section, fields]) =>
    [valueAt(value, `${section}s`)].flat().flatMap((entry: unknown, index) => {
      const path = [`${section}s`, index];
      const body = valueAt(entry, section);
      return [
        ...slipsIn(entry, path, ['name', section]),
        ...slipsIn(body, [...path, section], fields),
        ...slipsIn(
          valueAt(body, 'exec'),
          [...path, section, 'exec'],
          Object.keys(execSchema.shape),
        ),
      ];
    }),
  );
  return [...slipsIn(value, [], TOP), ...inEntries];
}
