import type { Inputs, Purpose, Results, ScriptProblem } from '@/lib/api/operations';

/** One Lua script of one rule. Plain data, so that it can cross threads. */
export interface Script {
  rule: string;
  purpose: Purpose;
  source: string;
  /** Which libraries it sees. */
  profile: 'karmada' | 'argocd' | 'argocd-open';
  /** Equal for equal rules, purposes, sources and profiles. */
  id: string;
}

/** What one call of a script came to. It has `results` or `error`. */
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
