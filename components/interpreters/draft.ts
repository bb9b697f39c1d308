import { type Purpose, PURPOSES } from '@/lib/api/features/interpreter-operations';
import { argoKeyOf, argoTargetOf, type Rule, type Target } from '@/lib/api/features/rule';
import { isRecord, textAt, valueAt } from '@/lib/kube/object';

/** A rule as it is being written. */
export interface Draft {
  /** Keeps the scripts of both dialects, so that switching between them loses nothing. */
  rule: Rule;
  dialect: 'karmada' | 'argo';
  /**
   * The saved rule that the draft started from. If the saved rule differs now, someone else has
   * edited it.
   */
  base: Rule | null;
}

/** The storage key for the draft of a saved rule, or of a new rule for a target. */
export function draftKey(origin: string | Target): string {
  return typeof origin === 'string'
    ? `draft:${origin}`
    : `new-draft:${origin.apiVersion}/${origin.kind}`;
}

export function draftOf(rule: Rule, base: Rule | null): Draft {
  const isArgo = Object.keys(rule.scripts).join() === 'ArgoHealth';
  return { rule, base, dialect: isArgo ? 'argo' : 'karmada' };
}

function readRule(stored: unknown): Rule {
  const scripts = PURPOSES.map((purpose) => [purpose, textAt(stored, 'scripts', purpose)]);
  return {
    name: textAt(stored, 'name'),
    target: {
      apiVersion: textAt(stored, 'target', 'apiVersion'),
      kind: textAt(stored, 'target', 'kind'),
    },
    scripts: Object.fromEntries(scripts.filter(([, script]) => script)),
    openLibs: valueAt(stored, 'openLibs') === true,
    bundled: valueAt(stored, 'bundled') === true,
  };
}

export function readDraft(stored: unknown): Draft | null {
  if (!isRecord(stored) || !isRecord(stored.rule)) return null;
  return {
    rule: readRule(stored.rule),
    dialect: stored.dialect === 'argo' ? 'argo' : 'karmada',
    base: isRecord(stored.base) ? readRule(stored.base) : null,
  };
}

export function sameRule(one: Rule | null, other: Rule | null): boolean {
  return JSON.stringify(one && readRule(one)) === JSON.stringify(other && readRule(other));
}

export function belongsTo(dialect: Draft['dialect'], purpose: Purpose): boolean {
  return (purpose === 'ArgoHealth') === (dialect === 'argo');
}

/** Suggests a rule name such as `widget.example.com`. */
export function suggestedName(target: Target): string {
  const parts = argoKeyOf(target).toLowerCase().replaceAll('*', 'any').split('/');
  return (
    target.kind &&
    parts
      .reverse()
      .join('.')
      .replace(/[^a-z0-9.]+/g, '-')
  );
}

/** What saving the draft would write. */
export function ruleToSave({ rule, dialect }: Draft): Rule {
  const target = { apiVersion: rule.target.apiVersion.trim(), kind: rule.target.kind.trim() };
  const name = rule.name.trim() || suggestedName(target);
  const written = PURPOSES.filter((one) => belongsTo(dialect, one) && rule.scripts[one]?.trim());
  const scripts = Object.fromEntries(written.map((purpose) => [purpose, rule.scripts[purpose]]));
  if (dialect === 'karmada') return { name, target, scripts };
  return { ...rule, name, target: argoTargetOf(argoKeyOf(target)), scripts };
}

/**
 * Says what the rule still needs before it can be sent, or returns ''. The server checks the rest.
 */
export function missingFrom({ target, scripts }: Rule): string {
  if (!target.apiVersion || !target.kind) return 'Give the rule a target.';
  return Object.keys(scripts).length > 0 ? '' : 'Write at least one script.';
}
