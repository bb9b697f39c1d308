import fc from 'fast-check';
import type { WindowParameters } from '@/lib/api/requests';
import type { Facets } from '@/lib/api/window';
import { keyOf, type ModelPod } from './pod-model';

type Test = (pod: ModelPod) => boolean;

/** Terms of `q`, each with its meaning written out by hand. */
const TERMS: Record<string, Test> = {
  CART: ({ name }) => /cart/i.test(name),
  'pool-a': ({ node }) => node === 'gke-pool-a',
  web: ({ labels }) => Object.values(labels).includes('web'),
  é: ({ name }) => name.includes('é'),
  k: ({ name }) => name.includes('k'),
  'name:c*-a*,z': ({ name }) => /^(c.*-a.*|z)$/i.test(name),
  'ns:shop,PAY': ({ namespace }) => namespace !== 'constructor',
  'cluster:arn*': ({ cluster }) => cluster.startsWith('arn'),
  'cluster:a': ({ cluster }) => cluster === 'a' || cluster === 'A',
  'cluster-label:long=true': ({ cluster }) => cluster.startsWith('arn'),
  'health:degraded': ({ isCrashing }) => isCrashing,
  'status:running': ({ isCrashing }) => !isCrashing,
  'image:*nginx:1.3*': ({ restarts }) => restarts === 3,
  'node:ip-*-1': ({ node }) => node === 'ip-10-0-1-1' || node === 'ip-10-0-2-1',
  'restarts>4': ({ restarts }) => restarts > 4,
  'restarts:2': ({ restarts }) => restarts === 2,
  'age<1h': ({ minutesOld }) => minutesOld < 60,
  'label:app=web': ({ labels }) => labels.app === 'web',
  'label:app!=web,tier': ({ labels }) => labels.app !== 'web' && 'tier' in labels,
  'label:tier in (db,)': ({ labels }) => labels.tier === 'db' || labels.tier === '',
  'label:!app': ({ labels }) => !('app' in labels),
  'label:tier>8': ({ labels }) => labels.tier === '12',
};

/** With every number at one width, text order is the order by value. Leading zeros come after. */
export function padded(text: string): string {
  return text.replace(
    /(0*)([1-9]\d*)|0+/g,
    (run, zeros = run, digits = '') => digits.padStart(24, '0') + zeros,
  );
}

const SORTS: Record<string, (pod: ModelPod) => (string | number)[]> = {
  cluster: ({ cluster }) => [padded(cluster)],
  namespace: ({ namespace }) => [namespace],
  name: ({ name }) => [padded(name)],
  node: ({ node }) => [padded(node)],
  restarts: ({ restarts }) => [restarts],
  age: ({ minutesOld }) => [-minutesOld],
  health: ({ isCrashing }) => [isCrashing ? 0 : 1],
  'label:app': ({ labels: { app = '' } }) => [Number(app) || 0, app],
};

export interface NaiveQuery extends Partial<WindowParameters> {
  terms: string[];
  sorts: string[];
  offset: number;
  limit: number;
}

const maybeNegated = (names: string[]): fc.Arbitrary<string> =>
  fc.constantFrom(...names, ...names.map((name) => `-${name}`));

export function anyQuery(deepest: number): fc.Arbitrary<NaiveQuery> {
  return fc
    .record({
      terms: fc.array(maybeNegated(Object.keys(TERMS)), { maxLength: 2 }),
      sorts: fc.array(maybeNegated(Object.keys(SORTS)), { maxLength: 3 }),
      offset: fc.nat(deepest),
      limit: fc.nat(12),
    })
    .map((query) => ({ ...query, q: query.terms.join(' '), sort: query.sorts.join(',') }));
}

/** The answer by a plain filter and a plain sort. Rows are given by their keys. */
export function naiveAnswer(pods: ModelPod[], { terms, sorts, offset, limit }: NaiveQuery) {
  const bare = (item: string): string => item.replace(/^-/, '');
  const matching = pods.filter((pod) =>
    terms.every((term) => TERMS[bare(term)]!(pod) !== term.startsWith('-')),
  );
  const order = [...sorts, 'cluster', 'namespace', 'name'];
  const directions = order.map((sort) => (sort.startsWith('-') ? -1 : 1));
  const readers = order.map((sort) => SORTS[bare(sort)]!);
  const keyed = matching.map((pod) => ({ pod, keys: readers.map((read) => read(pod)) }));
  keyed.sort((left, right) => {
    for (const [column, a] of left.keys.entries()) {
      const b = right.keys[column]!;
      const index = a.findIndex((value, at) => value !== b[at]);
      if (index >= 0) return (a[index]! < b[index]! ? -1 : 1) * directions[column]!;
    }
    return 0;
  });
  const count = (valueOf: (pod: ModelPod) => string): Record<string, number> => {
    const counts = new Map<string, number>();
    for (const pod of matching) counts.set(valueOf(pod), (counts.get(valueOf(pod)) ?? 0) + 1);
    return Object.fromEntries(counts);
  };
  const facets: Facets = {
    cluster: count(({ cluster }) => cluster),
    namespace: count(({ namespace }) => namespace),
    health: count(({ isCrashing }) => (isCrashing ? 'Degraded' : 'Healthy')),
  };
  return {
    total: matching.length,
    facets,
    rows: keyed.slice(offset, offset + limit).map(({ pod }) => keyOf(pod)),
  };
}
