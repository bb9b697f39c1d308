import { OPERATION_NAMES, PURPOSES } from '@/lib/api/features/interpreter-operations';
import { ruleOf } from '@/lib/api/features/rule';
import { problemIn, type Found } from '@/lib/interpreter/import/found';
import { scriptProblem } from '@/lib/interpreter/lua/syntax';
import { ruleProblem } from '@/lib/interpreter/rules/validate';
import { describeProblem } from '@/lib/interpreter/script';

export interface Check {
  lines: string[];
  passed: boolean;
}

const RULE = '-'.repeat(35);
const LABEL_WIDTH = 27;

/** In the layout of `karmadactl interpret --check`. A rule passes exactly if it could be saved. */
export function checkRules(found: Found[]): Check {
  const checks = found.map(checkRule);
  return {
    lines: checks.flatMap(({ lines }) => [RULE, ...lines]),
    passed: checks.every(({ passed }) => passed),
  };
}

function checkRule(found: Found): Check {
  if ('reason' in found) return { lines: [`SOURCE: ${found.from}`, found.reason], passed: false };
  const { name, target, scripts } = ruleOf(found.object);
  const results = (scripts.ArgoHealth ? PURPOSES : OPERATION_NAMES).map((purpose) => {
    const problem = scripts[purpose] && scriptProblem(scripts[purpose], purpose);
    const sound = scripts[purpose] ? 'PASS' : 'UNSET';
    return { purpose, text: problem ? `ERROR: ${describeProblem(problem)}` : sound };
  });
  const problem = problemIn(found);
  // A script's problem is in the script's own line above.
  const isShown = ruleProblem(found.object)?.reason !== 'Invalid';
  const lines = [
    `SOURCE: ${name || found.from}`,
    `TARGET: ${target.apiVersion} ${target.kind}`,
    'RULERS:',
    ...results.map(({ purpose, text }) => `    ${purpose}:`.padEnd(LABEL_WIDTH) + text),
    ...(problem && !isShown ? [`ERROR: ${problem}`] : []),
  ];
  return { lines, passed: !problem };
}
