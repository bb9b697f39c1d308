import type { Expression } from '@/lib/api/features/registries';
import { LABEL_OPERATORS, REGISTRIES } from '@/lib/api/values/registries';
import {
  fieldsProblem,
  headerProblem,
  isSubdomain,
  nameProblem,
  problemAt,
  type ConfigProblem,
} from '@/lib/config/shape';
import { isRecord, textAt, valueAt } from '@/lib/kube/object';
import { labelKeyProblem, labelValueProblem } from '@/lib/kube/selectors/label-selector';

/** What is wrong with the value at a place, if anything. */
type Check = (value: unknown, place: string) => ConfigProblem | undefined;

const DNS_LABEL = /^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/;

/** As in Kubernetes, null is the same as absent. */
function map(fields: Record<string, Check>, required: string[] = []): Check {
  return (value, place) =>
    fieldsProblem(place, value, Object.keys(fields)) ??
    firstOf(Object.entries(fields), ([field, check]) => {
      const found = valueAt(value, field) ?? '';
      if (found !== '') return check(found, `${place}.${field}`);
      if (required.includes(field)) return problemAt(`${place}.${field}`, ' is required.');
      return valueAt(value, field) === '' ? check('', `${place}.${field}`) : undefined;
    });
}

function list(check: Check): Check {
  return (value, place) =>
    Array.isArray(value)
      ? firstOf([...value.entries()], ([index, item]) => check(item, `${place}[${index}]`))
      : problemAt(place, ' must be a list.');
}

function text(problemOf: (text: string) => string | null = () => null): Check {
  return (value, place) => {
    if (typeof value !== 'string') return problemAt(place, ' must be a string.');
    const problem = problemOf(value);
    return problem ? problemAt(place, `: ${problem}.`) : undefined;
  };
}

function textThat(holds: (text: string) => boolean, what: string): Check {
  return text((value) => (holds(value) ? null : `"${value}" is not ${what}`));
}

function oneOf(choices: string[]): Check {
  return textThat((value) => choices.includes(value), `one of ${choices.join(', ')}`);
}

function firstOf<Item>(items: Item[], problemOf: (item: Item) => ConfigProblem | undefined) {
  return items.reduce<ConfigProblem | undefined>(
    (found, item) => found ?? problemOf(item),
    undefined,
  );
}

function expressions(key: Check, operators: string[]): Check {
  const fields = { key, operator: oneOf(operators), values: list(text(labelValueProblem)) };
  const shape = map(fields, ['key', 'operator']);
  return list((value, place) => shape(value, place) ?? valuesProblem(value as Expression, place));
}

function valuesProblem({ operator, values }: Expression, place: string): ConfigProblem | undefined {
  const takesValues = operator === 'In' || operator === 'NotIn';
  if (takesValues === Boolean(values?.length)) return undefined;
  return problemAt(
    `${place}.values`,
    ` must ${takesValues ? 'not ' : ''}be empty for ${operator}.`,
  );
}

const labels: Check = (value, place) =>
  isRecord(value)
    ? firstOf(
        Object.entries(value),
        ([key, label]) =>
          text(labelKeyProblem)(key, place) ?? text(labelValueProblem)(label, `${place}.${key}`),
      )
    : problemAt(place, ' must be a map.');

function isApiVersion(value: string): boolean {
  const [version = '', ...groups] = value.split('/').reverse();
  return DNS_LABEL.test(version) && groups.length <= 1 && groups.every(isSubdomain);
}

function isWebAddress(value: string): boolean {
  return /^https?:\/\/[^/]/i.test(value) && URL.canParse(value);
}

const targetCluster = map({
  clusterNames: list(text()),
  exclude: list(text()),
  labelSelector: map({
    matchLabels: labels,
    matchExpressions: expressions(text(labelKeyProblem), Object.keys(LABEL_OPERATORS)),
  }),
  fieldSelector: map({
    matchExpressions: expressions(oneOf(['provider', 'region', 'zone']), ['In', 'NotIn']),
  }),
});

const resourceSelector = map(
  {
    apiVersion: textThat(isApiVersion, '"group/version", or "v1" for the core group'),
    kind: text(),
    namespace: textThat(
      (value) => value === '' || DNS_LABEL.test(value),
      'a namespace: at most 63 lower-case letters, digits and "-"',
    ),
  },
  ['apiVersion', 'kind'],
);

const backendStore = map({
  openSearch: map({
    addresses: list(textThat(isWebAddress, 'an http or https URL')),
    secretRef: map({ namespace: text(), name: text() }),
  }),
});

const spec = map({ targetCluster, resourceSelectors: list(resourceSelector), backendStore }, [
  'resourceSelectors',
]);

/** Why this object cannot be a registry, or undefined if it can. */
export function registryProblem(object: unknown): ConfigProblem | undefined {
  return (
    headerProblem(object, REGISTRIES, 'registry') ??
    nameProblem(textAt(object, 'metadata', 'name')) ??
    spec(valueAt(object, 'spec'), 'spec')
  );
}
