import { groupByKey } from '@/lib/kube/group-by';
import { parseImage } from '@/lib/kube/values/image';

/** The names that fleets give the label of a team, best first. */
const TEAM_NAMES = [/^team$/, /^(owner|squad|tribe)$/, /team|owner|cost-?cent/];
const PRODUCTION = /=(prod|production|prd)$/i;
const PRODUCTION_NAME = /^prod|[-_]prod(uction)?($|[-_])/i;

/** Matches what `PRODUCTION_NAME` usually does, and neither `preprod` nor `nonprod`. */
export const BY_CLUSTER_NAME = 'cluster:prod*,*-prod,*-prod-*,*-production*';

/** Of these label keys, such as `label:example.com/team`, the one that names a team. */
export function guessTeam(keys: string[]): string {
  const nameOf = (key: string) => key.split(/[:/]/).at(-1)!.toLowerCase();
  const found = TEAM_NAMES.flatMap((pattern) => keys.filter((key) => pattern.test(nameOf(key))));
  return found[0] ?? 'namespace';
}

/** Of these label terms the one that means production, or else a term for the clusters' names. */
export function guessProduction(terms: string[], clusters: readonly string[]): string {
  const byLabel = terms.find((term) => PRODUCTION.test(term));
  return byLabel ?? (clusters.some((name) => PRODUCTION_NAME.test(name)) ? BY_CLUSTER_NAME : '');
}

/** Of these images, commonest first, the name of the one with the most versions. */
export function guessImage(images: string[]): string {
  const byName = [...groupByKey(images, (image) => parseImage(image).repository)];
  return byName.sort(([, one], [, other]) => other.length - one.length)[0]?.[0] ?? '';
}
