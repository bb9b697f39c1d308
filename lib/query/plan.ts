import { ApiError } from '@/lib/api/errors';
import { LIMITS } from '@/lib/api/limits';
import type { LayoutRequest, Selection } from '@/lib/api/requests';
import type { KindSchema } from '@/lib/cache/kind-schema';
import { parseQuery, type Term } from '@/lib/formats/query-syntax';
import { foldCase } from '@/lib/kube/glob';
import { ParseError } from '@/lib/kube/parse-error';
import { parseFieldSelector } from '@/lib/kube/selectors/field-selector';
import { matchesLabels, parseLabelSelector } from '@/lib/kube/selectors/label-selector';
import { checkedLabelKeys, compileOrder } from './compile/order';
import { fieldFilter, labelFilter } from './compile/selectors';
import { columnOfKey, FIELD_OF_KEY, termFilter } from './compile/terms';
import { globTest, type Filter } from './filter';
import type { Order } from './order';
import { labelColumnOf, viewColumnOf, withAge, type ViewColumn } from './view-column';
import { Expiry } from './expiry';

/** A request made ready to run against one kind, at one moment. */
export interface Plan {
  filter: Filter;
  order: Order;
  columns: ViewColumn[];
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

/** The namespaces that `q` names in full. */
export function namedNamespaces(q: string): string[] {
  return located('q', () => parseQuery(q))
    .flatMap((term) =>
      term.type === 'match' && FIELD_OF_KEY.get(term.key) === 'namespace' && !term.negated
        ? term.values
        : [],
    )
    .flatMap((glob) => (glob.length === 1 ? foldCase(glob[0]!) : []));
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
export function compilePlan(request: LayoutRequest, schema: KindSchema, now: number): Plan {
  const own = schema.columns.map((column) => viewColumnOf(column, now));
  const keys = withAge(own);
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
    term.type === 'compare' &&
    ['time', 'string'].includes(columnOfKey(term.key, keys)?.column.type ?? '');
  return {
    filter: { type: 'all', filters },
    order: compileOrder(request.sort, keys),
    columns: [...own, ...checkedLabelKeys(request.labelColumns).map(labelColumnOf)],
    dependsOnTime: terms.some(comparesTime) || own.some(({ field }) => field.present),
  };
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
