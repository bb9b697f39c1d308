/** Results that Karmada reads into Go types: unknown fields go, and quantities become canonical. */

import * as z from 'zod';
import { messageOf } from '@/lib/api/errors';
import type {
  Component,
  Dependency,
  Requirements,
} from '@/lib/api/features/interpreter-operations';
import { labelKeyProblem, labelValueProblem } from '@/lib/kube/selectors/label-selector';
import { canonicalQuantity } from '@/lib/kube/values/exact-quantity';
import { ScriptError } from './syntax';

const text = z.string({ error: 'must be a string' });
const required = z.string({ error: 'is required, as a string' }).min(1, 'is required');
const list = <Item extends z.ZodType>(item: Item) => z.array(item, { error: 'must be a list' });
const map = <Item extends z.ZodType>(item: Item) =>
  z.record(z.string(), item, { error: 'must be a table with fields' });

/** Go leaves an empty string out when it writes the value again. */
const fields = <Shape extends z.ZodRawShape>(shape: Shape) =>
  z
    .object(shape, { error: 'must be a table with fields' })
    .transform(
      (value) =>
        Object.fromEntries(Object.entries(value).filter(([, one]) => one !== '')) as typeof value,
    );

const quantity = z
  .union([z.string(), z.number()], { error: 'must be a quantity' })
  .transform((value, context) => {
    try {
      return canonicalQuantity(value);
    } catch (error) {
      context.addIssue(`is no quantity: ${messageOf(error)}`);
      return z.NEVER;
    }
  });

const expression = fields({ key: text, operator: text, values: list(text).optional() });
const expressions = list(expression).optional();

const toleration = fields({
  key: text.optional(),
  operator: text.optional(),
  value: text.optional(),
  effect: text.optional(),
  tolerationSeconds: z.int('must be a whole number').optional(),
});

const nodeClaim = fields({
  hardNodeAffinity: fields({
    nodeSelectorTerms: list(
      fields({ matchExpressions: expressions, matchFields: expressions }),
    ).optional(),
  }).optional(),
  nodeSelector: map(text).optional(),
  tolerations: list(toleration).optional(),
});

const demands = {
  nodeClaim: nodeClaim.optional(),
  resourceRequest: map(quantity).optional(),
  priorityClassName: text.optional(),
};

const requirements = fields({ ...demands, namespace: text.optional() });

const components = list(
  z.object(
    {
      name: text.default(''),
      replicas: z.int32('must be a whole number').default(0),
      replicaRequirements: fields(demands).optional(),
    },
    { error: 'must be a table with fields' },
  ),
);

const labelSelector = fields({ matchLabels: map(text).optional(), matchExpressions: expressions });

const dependencies = list(
  fields({
    apiVersion: required,
    kind: required,
    namespace: text.optional(),
    name: text.optional(),
    labelSelector: labelSelector.optional(),
  }),
);

function read<Value>(name: string, schema: z.ZodType<Value>, value: unknown): Value {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const { path, message } = result.error.issues[0]!;
  const steps = path.map((step) =>
    typeof step === 'number' ? `[${step + 1}]` : `.${String(step)}`,
  );
  throw new ScriptError(`${name}${steps.join('')} ${message}`);
}

export function requirementsOf(value: unknown): Requirements {
  return read('requirements', requirements, value);
}

export function componentsOf(value: unknown): Component[] {
  return read('components', components, value);
}

export function dependenciesOf(value: unknown): Dependency[] {
  const all = read('dependencies', dependencies, value);
  all.forEach(({ name, labelSelector }, index) => {
    const problem = labelSelector
      ? selectorProblem(labelSelector)
      : !name && 'a name or a labelSelector is required';
    if (problem) throw new ScriptError(`dependencies[${index + 1}]: ${problem}`);
  });
  return all;
}

const TAKES_VALUES = new Map([
  ['In', true],
  ['NotIn', true],
  ['Exists', false],
  ['DoesNotExist', false],
]);

function selectorProblem(selector: NonNullable<Dependency['labelSelector']>): string | undefined {
  const terms = [
    ...Object.entries(selector.matchLabels ?? {}).map(([key, value]) => {
      return { key, operator: 'In', values: [value] };
    }),
    ...(selector.matchExpressions ?? []),
  ];
  for (const { key = '', operator, values = [] } of terms) {
    const takesValues = TAKES_VALUES.get(operator);
    if (takesValues === undefined) return `"${operator}" is no operator of a label selector`;
    if (takesValues !== values.length > 0) {
      return `the operator ${operator} ${takesValues ? 'needs' : 'takes no'} values`;
    }
    const problem = labelKeyProblem(key) ?? values.map(labelValueProblem).find(Boolean);
    if (problem) return problem;
  }
  return undefined;
}
