import { ApiError } from '@/lib/api/errors';
import { LIMITS } from '@/lib/api/limits';
import type { LayoutRequest, Selection } from '@/lib/api/requests';
import { usageColumnsOf } from '@/lib/api/values/keys';
import type { KindSchema } from '@/lib/cache/kind-schema';
import { parseQuery, type Term } from '@/lib/formats/query-syntax';
import { foldCase, type Glob } from '@/lib/kube/glob';
import { ParseError } from '@/lib/kube/parse-error';
import { parseFieldSelector } from '@/lib/kube/selectors/field-selector';
import { matchesLabels, parseLabelSelector } from '@/lib/kube/selectors/label-selector';
import { checkedLabelKeys, compileOrder, sortedKeys } from './compile/order';
import { comparesAge } from './compile/comparison';
import { fieldFilter, labelFilter } from './compile/selectors';
import { FIELD_OF_KEY, termFilter } from './compile/terms';
import { globTest, type Filter } from './filter';
import type { Keys } from './keys';
import type { Order } from './order';
import { extraColumnsOf } from './standard-keys';
import { followsClock, labelColumnOf, type ViewColumn } from './view-column';
import { Expiry } from './expiry';

/** A request made ready to run against one kind, at one moment. */
export interface Plan {
  filter: Filter;
  order: Order;
  columns: ViewColumn[];
  keys: Keys;
  /** Its answer can change while no row does, as that of `age<1h` can. */
  dependsOnTime: boolean;
}

export type ClusterChoice = Pick<Selection, 'cluster' | 'q'>;

export interface LabelledCluster {
  name: string;
  labels?: Record<string, string>;
}

/** The clusters that a request is about. Only they are cached for it and count in its coverage. */
export function clustersAskedAbout(
  selection: ClusterChoice,
  clusters: LabelledCluster[],
): string[] {
  const tests = located('q', () => parseQuery(selection.q)).flatMap((term) => {
    const test = clusterTest(term);
    return test ? [(cluster: LabelledCluster): boolean => test(cluster) !== term.negated] : [];
  });
  const named = new Set(selection.cluster);
  return clusters
    .filter(({ name }) => named.size === 0 || named.has(name))
    .filter((cluster) => tests.every((test) => test(cluster)))
    .map(({ name }) => name);
}

/** A test for clusters: whether the request names one in full, and not just by a pattern or a label. */
export function namedClusters({ cluster, q }: ClusterChoice): (name: string) => boolean {
  const terms = located('q', () => parseQuery(q));
  const inQuery = terms.flatMap((term) =>
    term.type === 'match' && term.key === 'cluster' && !term.negated ? term.values : [],
  );
  return (name) =>
    cluster.includes(name) ||
    inQuery.some(([whole, ...rest]) => rest.length === 0 && foldCase(whole!) === foldCase(name));
}

function namespaceTerms(q: string): Glob[][] {
  return located('q', () => parseQuery(q)).flatMap((term) =>
    term.type === 'match' && FIELD_OF_KEY.get(term.key) === 'namespace' && !term.negated
      ? [term.values]
      : [],
  );
}

const namesIn = (globs: Glob[]): string[] =>
  globs.flatMap((glob) => (glob.length === 1 ? foldCase(glob[0]!) : []));

/** The namespaces that `q` names in full. */
export function namedNamespaces(q: string): string[] {
  return namesIn(namespaceTerms(q).flat());
}

/** The only namespaces that `q` can match, or none if it may match any. */
export function onlyNamespaces(q: string): string[] {
  return namesIn(namespaceTerms(q).find((globs) => globs.every((one) => one.length === 1)) ?? []);
}

export function isClusterTerm(term: Term): boolean {
  return clusterTest(term) !== undefined;
}

function clusterTest(term: Term): ((cluster: LabelledCluster) => boolean) | undefined {
  if (term.type === 'labels' && term.key === 'cluster-label') {
    return ({ labels = {} }) => matchesLabels(term.requirements, labels);
  }
  if (term.type !== 'match' || term.key !== 'cluster') return undefined;
  const { test } = globTest('cluster', term.values);
  return ({ name }) => test(name);
}

/** The request's clusters and namespaces are left to the reader. Throws an ApiError that names the parameter at fault. */
export function compilePlan(
  request: LayoutRequest,
  schema: KindSchema,
  keys: Keys,
  now: number,
): Plan {
  const terms = located('q', () => parseQuery(request.q)).filter((term) => !isClusterTerm(term));
  const selectors = selectorFilters(request, schema);
  if (selectors.length > LIMITS.queryValues) {
    const limit = `${LIMITS.queryValues} requirements`;
    throw new ApiError('limit-exceeded', `The selectors are over the limit of ${limit}.`);
  }
  const filters: Filter[] = [
    ...selectors,
    ...located('q', () => terms.map((term) => termFilter(term, keys, new Expiry(now)))),
  ];

  const comparesTime = (term: Term): boolean =>
    term.type === 'compare' && comparesAge(keys.find(term.key)!.column, term.value);
  return {
    filter: { type: 'all', filters },
    order: compileOrder(request.sort, keys),
    columns: columnsOf(request, keys),
    keys,
    dependsOnTime: terms.some(comparesTime) || keys.printed.some(followsClock),
  };
}

function columnsOf({ labelColumns, fieldColumns, sort }: LayoutRequest, keys: Keys): ViewColumn[] {
  const show = (key: string): ViewColumn => keys.demand('fieldColumns', key, 'findShown');
  const asked = fieldColumns.filter(Boolean).map(show);
  const sorted = sortedKeys(sort)
    .map(show)
    .filter(({ source }) => source);
  const usage = usageColumnsOf(keys.kind).map(({ id }) => id);
  const all = [
    ...keys.printed,
    ...checkedLabelKeys(labelColumns).map(labelColumnOf),
    ...extraColumnsOf(keys.kind),
    ...(usage.some((id) => keys.isNamed(id)) ? usage.map(show) : []),
    ...asked,
    ...sorted,
  ];
  const ids = all.map(({ column }) => column.id);
  return all.filter(({ column }, index) => ids.indexOf(column.id) === index);
}

/** Throws an ApiError that names the selector at fault. */
export function selectorFilters(
  { labelSelector, fieldSelector }: Pick<Selection, 'labelSelector' | 'fieldSelector'>,
  schema: KindSchema,
): Filter[] {
  return [
    ...located('labelSelector', () => parseLabelSelector(labelSelector).map(labelFilter)),
    ...located('fieldSelector', () =>
      parseFieldSelector(fieldSelector).map((one) => fieldFilter(one, schema)),
    ),
  ];
}

/** Turns a ParseError into an ApiError that names the parameter and the position. */
export function located<Result>(parameter: string, parse: () => Result): Result {
  try {
    return parse();
  } catch (error) {
    if (!(error instanceof ParseError)) throw error;
    const message = `${parameter}, at position ${error.position}: ${error.message}`;
    throw new ApiError('bad-query', message, {
      parameter,
      position: error.position,
      problem: error.message,
    });
  }
}
