import { objectOf, ruleOf } from '@/lib/api/features/rule';
import { authoredPart } from '@/lib/config/config-store';
import { RuleSet } from '@/lib/interpreter/rules/rule-set';
import { ruleProblem } from '@/lib/interpreter/rules/validate';
import type { KubeObject } from '@/lib/kube/object';
import { toYaml } from '@/lib/yaml/writer';
import { outrankedAnnotation, withoutImportMark } from './annotations';

/**
 * YAML that Karmada accepts. Its webhook refuses a script that does not compile, and a second script
 * for one operation and target, so the first is written as a comment, and the second as an annotation
 * that an import turns back into the script.
 */
export function exportRules(objects: KubeObject[]): string {
  const problems = objects.map(ruleProblem);
  const rules = new RuleSet(objects.filter((_, index) => !problems[index]).map(ruleOf));
  const documents = objects
    .map(withoutImportMark)
    .map(authoredPart)
    .map((object, index) => {
      if (problems[index])
        return comment(`Left out. ${problems[index].message}\n${toYaml(object)}`);
      const rule = ruleOf(object);
      const shadows = rule.scripts.ArgoHealth ? [] : rules.shadowsOf(rule, []);
      const annotations = { ...object.metadata.annotations };
      const notes = shadows.map(({ operation, by }) => {
        annotations[outrankedAnnotation(operation)] = rule.scripts[operation]!;
        delete rule.scripts[operation];
        return comment(
          `${operation} is left out, because "${by}" defines it too. An annotation keeps it.`,
        );
      });
      return notes.join('') + toYaml(objectOf(rule, { ...object.metadata, annotations }));
    });
  return documents.join('---\n');
}

function comment(text: string): string {
  const lines = text.trimEnd().split(/\r\n|[\r\n\u0085\u2028\u2029]/);
  return lines.map((line) => `# ${line}\n`).join('');
}
