import { generatedPaths, isChosen, wasAutoscaled } from '@/lib/kinds/generated';
import { pathOf, type Step } from '@/lib/kube/diff/leaf-changes';
import { matchesGlob, parseGlob, type Glob } from '@/lib/kube/glob';
import { isRecord, type KubeObject } from '@/lib/kube/object';
import { compareText } from '@/lib/kube/text';

const LAST_STEP = /(\.[^.[\]]*|\[[^\]]*\])$/;

const matchesAny = (globs: Glob[], path: string): boolean =>
  globs.some((glob) => matchesGlob(glob, path));

const AUTOSCALED = '(set by an autoscaler)';

/** Gives the part of an object that is compared, with the keys of every map in order. */
export type Normalize = (object: KubeObject, hasAutoscaler?: boolean) => unknown;

export function normalizerFor(kind: string, ignore: string[]): Normalize {
  const paths = [...generatedPaths(kind), ...ignore];
  const generated = generatedPaths(kind).map(parseGlob);
  const ignored = ignore.map(parseGlob);
  const parents = paths
    .map((path) => path.replace(LAST_STEP, ''))
    .filter((path) => !/\*\]?$/.test(path))
    .map(parseGlob);

  const isLeftOut = (steps: Step[], value: unknown, object: KubeObject): boolean => {
    const path = pathOf(steps);
    return (
      matchesAny(ignored, path) || (matchesAny(generated, path) && !isChosen(path, value, object))
    );
  };

  function keptOf(value: unknown, steps: Step[], object: KubeObject): unknown {
    if (steps.length > 0 && isLeftOut(steps, value, object)) return undefined;
    if (!Array.isArray(value) && !isRecord(value)) return value;
    const members = membersOf(value);
    const kept = members
      .filter(
        ([key, , inner]) => typeof key === 'string' || !isLeftOut([...steps, key], inner, object),
      )
      .map(([key, step, inner]) => [key, keptOf(inner, [...steps, step], object)] as const)
      .filter(([, inner]) => inner !== undefined);
    // A map that holds only ignored fields is treated as absent. Elsewhere `{}` has a meaning.
    const isOnlyIgnored =
      kept.length === 0 && (members.length > 0 || matchesAny(parents, pathOf(steps)));
    if (isOnlyIgnored) return undefined;
    return Array.isArray(value) ? kept.map(([, inner]) => inner) : Object.fromEntries(kept);
  }

  return (object, hasAutoscaler) => {
    const { spec } = object;
    // A HorizontalPodAutoscaler leaves a workload alone that someone has scaled to zero.
    const isAutoscaled =
      isRecord(spec) &&
      'replicas' in spec &&
      ((hasAutoscaler && spec.replicas !== 0) || wasAutoscaled(object));
    const compared = isAutoscaled ? { ...object, spec: { ...spec, replicas: AUTOSCALED } } : object;
    return keptOf(compared, [], object) ?? {};
  };
}

/** An item of a list can be named by its place or by its name. */
function membersOf(
  value: unknown[] | Record<string, unknown>,
): [key: string | number, step: Step, value: unknown][] {
  if (!Array.isArray(value)) {
    return Object.keys(value)
      .sort(compareText)
      .map((key) => [key, key, value[key]]);
  }
  return value.map((item, index) => {
    const name = isRecord(item) ? item.name : undefined;
    return [index, typeof name === 'string' ? { name } : index, item];
  });
}
