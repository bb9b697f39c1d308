import { withLine } from '@/lib/config/shape';
import { ruleProblem } from '@/lib/interpreter/rules/validate';
import type { KubeObject } from '@/lib/kube/object';
import type { YamlDocument } from '@/lib/yaml/reader';

/** A rule that an import has found, or something that it refuses. `name` may be empty. */
export type Found = Candidate | Refusal;

export interface Candidate extends Partial<Pick<YamlDocument, 'lineOf'>> {
  from: string;
  object: KubeObject;
}

export interface Refusal {
  from: string;
  name: string;
  reason: string;
}

/** Why it could not be saved, with the line of its file where that is known. */
export function problemIn({ object, lineOf }: Candidate): string | undefined {
  const problem = ruleProblem(object);
  return problem && lineOf ? withLine(problem, { lineOf }) : problem?.message;
}
