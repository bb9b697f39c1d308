import { createHash } from 'node:crypto';
import { argoTargetOf, objectOf, type Rule } from '@/lib/api/features/rule';
import type { KubeObject } from '@/lib/kube/object';

/** Leaves room for the prefix and the hash in a name of 253 characters. */
const LONGEST_SLUG = 200;

/** A group's or a kind's folder, in which `_` is the wildcard. */
const GROUP_FOLDER = /^[a-z0-9_][a-z0-9_.-]*$/;
const KIND_FOLDER = /^[A-Za-z_][\w-]*$/;

/** The customization that carries the health script for one of Argo CD's keys. */
export function argoObjectOf(
  key: string,
  script: string,
  traits: Pick<Rule, 'openLibs' | 'bundled'>,
): KubeObject {
  const name = argoNameOf(key, traits.bundled);
  return objectOf({ name, target: argoTargetOf(key), scripts: { ArgoHealth: script }, ...traits });
}

/** A name cannot hold a key's case or wildcards, so a hash of the key keeps two names apart. */
export function argoNameOf(key: string, bundled = false): string {
  const words = key.split('/').reverse().join('-').toLowerCase().replaceAll('*', '-any-');
  const slug = words.slice(0, LONGEST_SLUG).match(/[a-z0-9]+/g) ?? [];
  const hash = createHash('sha256').update(`${bundled} ${key}`).digest('hex').slice(0, 6);
  return ['argocd', ...(bundled ? ['bundled'] : []), ...slug, hash].join('-');
}

/** The key that the folders above a `health.lua` spell, if they spell one. */
export function argoKeyOfPath(path: string): string | undefined {
  const [, kind = '', group = ''] = path.split('/').reverse();
  if (!KIND_FOLDER.test(kind) || !GROUP_FOLDER.test(group)) return undefined;
  const isCore = group === 'resource_customizations';
  return (isCore ? kind : `${group}/${kind}`).replaceAll('_', '*');
}

/** The rule of a script in Argo CD's own layout, where every script has all libraries. */
export function bundledObjectOf(key: string, script: string): KubeObject {
  return argoObjectOf(key, script, { bundled: true, openLibs: true });
}
