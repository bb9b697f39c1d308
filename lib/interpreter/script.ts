import { createHash } from 'node:crypto';
import type {
  Inputs,
  Purpose,
  Results,
  ScriptProblem,
} from '@/lib/api/features/interpreter-operations';
import type { Rule } from '@/lib/api/features/rule';

/** One Lua script of one rule. Plain data, so that it can cross threads. */
export interface Script {
  rule: string;
  purpose: Purpose;
  source: string;
  /** Which libraries it sees. */
  profile: 'karmada' | 'argocd' | 'argocd-open';
  /** Equal for equal rules, purposes, sources and profiles. */
  id: string;
  /** It names `os`, so its answer may depend on the time. */
  readsClock: boolean;
}

/** The outcome of one call of a script. It has `results` or `error`. */
export interface Outcome {
  results?: Results;
  error?: ScriptProblem;
  /** It was stopped at the limit of time or of memory. */
  ranAway?: boolean;
  printed?: string[];
  milliseconds: number;
}

/** Never rejects on account of the script. */
export type RunScript = (script: Script, inputs: Inputs) => Promise<Outcome>;

export function describeProblem({ message, line }: ScriptProblem): string {
  return line === undefined ? message : `line ${line}: ${message}`;
}

export const TIMED_OUT = 'the script ran past the limit of 1 s';
export const OUT_OF_MEMORY = 'the script went past the limit of 32 MiB';

export function scriptOf(
  { name: rule, openLibs }: Pick<Rule, 'name' | 'openLibs'>,
  purpose: Purpose,
  source: string,
): Script {
  const profile = purpose !== 'ArgoHealth' ? 'karmada' : openLibs ? 'argocd-open' : 'argocd';
  const identity = JSON.stringify([rule, purpose, profile, source]);
  const id = createHash('sha256').update(identity).digest('base64url').slice(0, 22);
  return { rule, purpose, source, profile, id, readsClock: /\bos\b/.test(source) };
}
