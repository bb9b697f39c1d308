import { LRUCache } from 'lru-cache';
import { readRules, type PolicyRule } from '@/lib/kinds/built-in/access';
import type { Attempt } from '@/lib/sources/api-server/access-review';

/** What is asked of all objects of a kind, wherever they are. */
export type Action = Pick<Attempt, 'verb' | 'kind' | 'subresource'>;

const MOST_SHARED = 10_000;

/** The rules of a Role or ClusterRole, matched as kube-apiserver's RBAC authorizer matches them. */
export class Role {
  /** Roles with the same id have the same rules. */
  readonly id: number;

  private static count = 0;
  private static readonly shared = new LRUCache<string, Role>({
    max: MOST_SHARED,
    memoMethod: (trait) => new Role(readRules(trait)),
  });

  /** The role of a row's `rules` trait. Equal roles in all namespaces and clusters are one object. */
  static of(trait: string): Role {
    return Role.shared.memo(trait);
  }

  private constructor(private readonly rules: PolicyRule[]) {
    this.id = Role.count++;
  }

  allows({ verb, kind, subresource }: Action): boolean {
    const dot = kind.indexOf('.');
    const resource = dot < 0 ? kind : kind.slice(0, dot);
    const group = dot < 0 ? '' : kind.slice(dot + 1);
    const spellings = subresource ? [`${resource}/${subresource}`, `*/${subresource}`] : [resource];
    return this.rules.some(
      ([verbs, groups, resources, names]) =>
        covers(verbs, verb) &&
        covers(groups, group) &&
        spellings.some((spelling) => covers(resources, spelling)) &&
        // A request for all objects has the empty name, and names have no wildcard.
        (names.length === 0 || names.includes('')),
    );
  }
}

function covers(values: string[], value: string): boolean {
  return values.includes(value) || values.includes('*');
}
