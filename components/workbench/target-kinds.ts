import type { KindInfo } from '@/lib/api/features/fleet';
import { argoKeyOf, type Target } from '@/lib/api/features/rule';
import { matchesGlob, parseGlob } from '@/lib/kube/glob';
import { apiVersionOf } from '@/lib/kube/reference';

/** Returns one target for each version at which the fleet's clusters are read. */
export function targetsOf({ group, kind, versions }: KindInfo): Target[] {
  return versions.map((version) => ({ apiVersion: apiVersionOf({ group, version }), kind }));
}

/** The kinds whose objects are worth trying a rule on, whichever version they are read at. */
export function kindsFor(target: Target, kinds: KindInfo[]): KindInfo[] {
  const glob = parseGlob(argoKeyOf(target));
  return kinds.filter(({ group, kind }) => matchesGlob(glob, group ? `${group}/${kind}` : kind));
}

/** Says why a Karmada rule with this target would match none of these kinds, or returns ''. */
export function mismatchOf({ apiVersion, kind }: Target, kinds: KindInfo[]): string {
  if (`${apiVersion}${kind}`.includes('*')) return 'Only an Argo CD script takes wildcards.';
  const read = kinds.flatMap(targetsOf).map((target) => target.apiVersion);
  if (read.length === 0 || read.includes(apiVersion)) return '';
  return `The fleet’s objects are read as ${read.join(', ')}, and the version must match.`;
}

/** Guesses whether a kind is a CRD. It is used only to sort the likelier targets first. */
export function looksCustom({ apiVersion }: Target): boolean {
  return apiVersion.includes('.') && !apiVersion.includes('.k8s.io/');
}
