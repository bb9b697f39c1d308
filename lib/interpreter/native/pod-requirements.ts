import { messageOf } from '@/lib/api/errors';
import type { Requirements } from '@/lib/api/features/interpreter-operations';
import { labelKeyProblem } from '@/lib/kube/selectors/label-selector';
import {
  formatQuantity,
  NANOS_PER_UNIT,
  readQuantity,
  roundUp,
} from '@/lib/kube/values/exact-quantity';
import { Field, omitEmpty, type Fields } from './field';

/** Billionths, by resource name. */
type Amounts = Map<string, bigint>;

const BINARY = /^(memory$|ephemeral-storage$|hugepages-)/;
const BUILT_IN = /^(cpu$|pods$|attachable-volumes-)|kubernetes\.io\//;

/** What one pod of a template asks for. It has no keys where Karmada answers nil. */
export function podRequirements(template: unknown): Requirements {
  return requirementsOf(new Field(template).at('spec'));
}

export function requirementsOf(podSpec: Field): Requirements {
  return omitEmpty({ nodeClaim: nodeClaimOf(podSpec), resourceRequest: requestOf(podSpec) });
}

/** As in Karmada, a sidecar counts like any other init container. */
function requestOf(spec: Field): Record<string, string> {
  const total: Amounts = new Map();
  const add = ([name, nanos]: [string, bigint]): void => {
    total.set(name, (total.get(name) ?? 0n) + nanos);
  };
  spec.at('containers').items().flatMap(containerAmounts).forEach(add);
  for (const [name, nanos] of spec.at('initContainers').items().flatMap(containerAmounts)) {
    if (nanos > (total.get(name) ?? 0n)) total.set(name, nanos);
  }
  amountsOf(spec.at('overhead')).forEach(add);

  const counted = [...total].filter(([name, nanos]) => nanos > 0n && isCounted(name));
  return Object.fromEntries(
    counted.map(([name, nanos]) => {
      return [name, formatQuantity({ nanos, notation: BINARY.test(name) ? 'binary' : 'decimal' })];
    }),
  );
}

/** A limit stands in for a missing request. */
function containerAmounts(container: Field): [string, bigint][] {
  const limits = amountsOf(container.at('resources', 'limits'));
  const requests = amountsOf(container.at('resources', 'requests'));
  return [...new Map([...limits, ...requests])];
}

function amountsOf(resources: Field): [string, bigint][] {
  return resources.entries().map(([name, field]) => {
    const step = name === 'cpu' ? NANOS_PER_UNIT / 1000n : NANOS_PER_UNIT;
    return [name, roundUp(nanosOf(field), step)];
  });
}

function nanosOf(field: Field): bigint {
  if (!field.isSet) return 0n;
  if (typeof field.value === 'object') throw field.mistyped('a quantity');
  try {
    return readQuantity(String(field.value).trim()).nanos;
  } catch (error) {
    throw new Error(`${field.path}: ${messageOf(error)}`);
  }
}

function isCounted(name: string): boolean {
  if (BINARY.test(name) || BUILT_IN.test(name)) return true;
  const isExtended = name.includes('/') && !name.startsWith('requests.');
  return isExtended && !labelKeyProblem(`requests.${name}`);
}

function nodeClaimOf(spec: Field): Fields {
  const affinity = spec.at('affinity', 'nodeAffinity');
  return omitEmpty({
    hardNodeAffinity: affinity.at('requiredDuringSchedulingIgnoredDuringExecution').record(),
    nodeSelector: spec.at('nodeSelector').textMap(),
    tolerations: spec.at('tolerations').items().map(tolerationOf),
  });
}

function tolerationOf(toleration: Field): Fields {
  const texts = ['key', 'operator', 'value', 'effect'].map((key) => [
    key,
    toleration.at(key).text(),
  ]);
  const seconds = toleration.at('tolerationSeconds');
  return {
    ...omitEmpty(Object.fromEntries(texts)),
    ...(seconds.isSet && { tolerationSeconds: seconds.integer() }),
  };
}
