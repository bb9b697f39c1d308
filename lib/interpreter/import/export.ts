import { objectOf, ruleOf } from '@/lib/api/rule';
import { authoredPart } from '@/lib/fleet/config/config-store';
import { RuleSet } from '@/lib/interpreter/rules/rule-set';
import { ruleProblem } from '@/lib/interpreter/rules/validate';
import type { KubeObject } from '@/lib/kube/object';
import { toYaml } from '@/lib/kube/yaml-writer';

/**
 * YAML that Karmada accepts. Its webhook refuses a script that does not compile, and a second script
 * for one operation and target, so those are written as comments.
 */
export function exportRules(objects: KubeObject[]): string {
  const problems = objects.map(ruleProblem);
  const rules = new RuleSet(objects.filter((_, index) => !problems[index]).map(ruleOf));
  const documents = objects.map(authoredPart).map((object, index) => {
    if (problems[index]) return comment(`Left out. ${problems[index]}\n${toYaml(object)}`);
    const rule = ruleOf(object);
    const shadows = rule.scripts.ArgoHealth ? [] : rules.shadowsOf(rule, []);
    const notes = shadows.map(({ operation, by }) => {
      const source = rule.scripts[operation];
      delete rule.scripts[operation];
      return comment(`${operation} is left out, because "${by}" defines it too:\n${source}`);
    });
    return notes.join('') + toYaml(objectOf(rule, object.metadata));
  });
  return documents.join('---\n');
}

function comment(text: string): string {
  const lines = text.trimEnd().split(/\r\n|[\r\n\u0085\u2028\u2029]/);
  return lines.map((line) => `# ${line}\n`).join('');
}
