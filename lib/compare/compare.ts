import { provesAbsence } from '@/lib/api/coverage';
import type {
  ComparedSide,
  CompareRequest,
  Comparison,
  Difference,
} from '@/lib/api/features/compare';
import { generatedPaths } from '@/lib/kinds/generated';
import { leafChanges, type LeafChange } from '@/lib/kube/diff/leaf-changes';
import { stringifyLosslessJson } from '@/lib/kube/json';
import { holdsSecret } from '@/lib/kube/secrets/secret';
import { compareText } from '@/lib/kube/text';
import { groupBy } from '@/lib/scatter/aggregate';
import { objectIn, type Portable } from '@/lib/scatter/portable';
import type { ShardResults } from '@/lib/scatter/shard-results';
import { toYaml } from '@/lib/yaml/writer';
import { normalizerFor } from './normalize';
import type { ComparePart, PartRequest } from './part';

/** Where every cluster differs, only the largest variants have their differences worked out. */
const DETAILED_VARIANTS = 50;
const DIFFERENCES_PER_VARIANT = 3;
const DIFFERENCES_OF_PAIR = 200;
const VALUE_CHARACTERS = 300;
const YAML_CHARACTERS = 512 * 1024;

interface Group {
  clusters: string[];
  json: Portable;
}

/** Groups the copies of one object into the variants that are identical. */
export function comparisonOf(results: ShardResults<ComparePart>, request: PartRequest): Comparison {
  const { kind } = results.own;
  const coverage = results.cover((part) => part.coverage);
  const copies = new Map(results.parts.flatMap((part) => part.digests));
  const bodies = new Map(results.parts.flatMap((part) => part.bodies));
  const lacking = coverage.clusters.filter(({ name }) => !copies.has(name));
  const groups = groupBy([...copies], ([, digest]) => digest)
    .map((alike): Group => {
      const clusters = alike.map(([cluster]) => cluster).sort(compareText);
      return { clusters, json: bodies.get(alike[0]![1])! };
    })
    .sort(
      (a, b) =>
        b.clusters.length - a.clusters.length || compareText(a.clusters[0]!, b.clusters[0]!),
    );
  const normalize = normalizerFor(kind, request.ignore);
  const normalized: unknown[] = [];
  const normalizedAt = (index: number): unknown => {
    const { json, clusters } = groups[index]!;
    const hasAutoscaler = clusters.some((name) => request.autoscaled.includes(name));
    return (normalized[index] ??= normalize(objectIn(json), hasAutoscaler));
  };
  return {
    kind,
    variants: groups.map(({ clusters }, index) => {
      if (index >= DETAILED_VARIANTS) return { clusters, differing: null, differences: [] };
      const { total, first } = differencesOf(
        normalizedAt(0),
        normalizedAt(index),
        DIFFERENCES_PER_VARIANT,
      );
      return { clusters, differing: total, differences: first };
    }),
    absent: lacking.filter(provesAbsence).map(({ name }) => name),
    unread: lacking.filter((line) => !provesAbsence(line)).map(({ name }) => name),
    pair: groups.length > 0 ? pairOf(groups, normalizedAt, request) : null,
    generated: generatedPaths(kind),
    valuesHidden:
      results.own.valuesHidden ||
      groups.slice(0, 1).some(({ json }) => holdsSecret(objectIn(json))),
    coverage,
  };
}

function pairOf(
  groups: Group[],
  normalizedAt: (index: number) => unknown,
  request: CompareRequest,
): Comparison['pair'] {
  const placeOf = (cluster: string, otherwise: number): number => {
    const place = groups.findIndex(({ clusters }) => clusters.includes(cluster));
    return place < 0 ? otherwise : place;
  };
  const oddest = groups.length - 1;
  const left = placeOf(request.left, 0);
  const right = placeOf(request.right, left === oddest ? 0 : oddest);
  const sideOf = (variant: number): ComparedSide => {
    const yaml = toYaml(normalizedAt(variant));
    return { variant, yaml: yaml.slice(0, YAML_CHARACTERS), isCut: yaml.length > YAML_CHARACTERS };
  };
  const { total, first } = differencesOf(
    normalizedAt(left),
    normalizedAt(right),
    DIFFERENCES_OF_PAIR,
  );
  return { left: sideOf(left), right: sideOf(right), differing: total, differences: first };
}

function differencesOf(
  left: unknown,
  right: unknown,
  most: number,
): { total: number; first: Difference[] } {
  // A difference in labels or annotations mostly reflects one elsewhere, so it is listed later.
  const isMetadata = ({ steps }: LeafChange): number => Number(steps.includes('metadata'));
  const changes = leafChanges(left, right).sort((a, b) => isMetadata(a) - isMetadata(b));
  const first = changes
    .slice(0, most)
    .map(({ path, before, after }) => ({ path, before: textOf(before), after: textOf(after) }));
  return { total: changes.length, first };
}

function textOf(value: unknown): string | null {
  if (value === undefined) return null;
  const text = stringifyLosslessJson(value);
  return text.length > VALUE_CHARACTERS ? `${text.slice(0, VALUE_CHARACTERS)}…` : text;
}
