import { urlOf } from '@/components/data/http';
import { OBJECT_URL_KEYS } from '@/components/fleet/links';
import type { Scope } from '@/components/fleet/use-scope';
import type { Purpose } from '@/lib/api/features/interpreter-operations';
import type { Target } from '@/lib/api/features/rule';
import type { ObjectIdentity } from '@/lib/kube/reference';

/** The parameters that name the object on the workbench. */
export const SAMPLE_URL_KEYS = { ...OBJECT_URL_KEYS, kind: 'object-kind' } as const;

/** The parameters that give a new rule its first target. */
export const TARGET_URL_KEYS = { apiVersion: 'target-version', kind: 'target-kind' } as const;

interface Opening {
  /**
   * Undefined for a new rule. It is a parameter rather than a path segment, so that no name is
   * reserved.
   */
  rule?: string;
  target?: Target;
  operation?: Purpose;
  object?: ObjectIdentity & { kind: string };
}

export function workbenchHref({ rule, target, operation, object }: Opening, scope: Scope): string {
  return urlOf('/interpreters/workbench', {
    ...scope,
    rule,
    [TARGET_URL_KEYS.apiVersion]: target?.apiVersion,
    [TARGET_URL_KEYS.kind]: target?.kind,
    operation,
    [SAMPLE_URL_KEYS.kind]: object?.kind,
    [SAMPLE_URL_KEYS.cluster]: object?.cluster,
    [SAMPLE_URL_KEYS.namespace]: object?.namespace,
    [SAMPLE_URL_KEYS.name]: object?.name,
  });
}

/** `deleted` names a rule that was just deleted. */
export function interpretersHref(scope: Scope, deleted?: string): string {
  return urlOf('/interpreters', { ...scope, deleted });
}

export function ruleUrl(name: string): string {
  return `/api/interpreters/${encodeURIComponent(name)}`;
}

/** Exports the named rule, or all rules. */
export function exportUrl(name?: string): string {
  return urlOf('/api/interpret/export', { name });
}
