import { Plus } from 'lucide-react';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { useScope } from '@/components/fleet/use-scope';
import { workbenchHref } from '@/components/interpreters/links';
import { PURPOSE_TEXTS } from '@/components/interpreters/purposes';
import { buttonClass } from '@/components/ui/button';
import { OPERATION_NAMES, type Purpose } from '@/lib/api/features/interpreter-operations';
import type { ObjectInterpretation } from '@/lib/api/features/interpreters';
import type { KubeObject } from '@/lib/kube/object';
import { Fact, Facts } from './facts';
import type { Target } from './use-live-object';

interface Props {
  target: Target;
  object: KubeObject;
  interpretation: ObjectInterpretation;
}

const WITHOUT_RULE = { native: 'Built in', convention: 'From standard conditions' };

/** Shows which rule handled each operation, and the error of any script that failed. */
export function RuleCredits({ target, object, interpretation }: Props): ReactNode {
  const [scope] = useScope();
  const { health, healthBy, operations } = interpretation;
  const { apiVersion = '', kind = '' } = object;
  const others = OPERATION_NAMES.filter((name) => name !== 'InterpretHealth').flatMap((name) => {
    const answer = operations[name];
    return answer && (answer.rules.length > 0 || answer.error) ? { name, ...answer } : [];
  });
  const isRuled = healthBy.rule !== undefined || others.some(({ rules }) => rules.length > 0);

  const ruleLink = (rule: string, operation: Purpose) => (
    <Link
      key={rule}
      href={workbenchHref({ rule, operation, object: target }, scope)}
      prefetch={false}
      className="link mr-2"
    >
      {rule}
    </Link>
  );

  function healthSource() {
    const { source, rule } = healthBy;
    if (rule) return ruleLink(rule, source === 'argocd' ? 'ArgoHealth' : 'InterpretHealth');
    if (!health) return <span className="text-muted">No rule applies</span>;
    return source === 'native' ? WITHOUT_RULE.native : WITHOUT_RULE.convention;
  }

  return (
    <>
      <Facts>
        <Fact title="Health">{healthSource()}</Fact>
        {others.map(({ name, rules, error }) => (
          <Fact key={name} title={PURPOSE_TEXTS[name].title}>
            {rules.length > 0 ? rules.map((rule) => ruleLink(rule, name)) : WITHOUT_RULE.native}
            {error && (
              <p className="text-xs text-bad">
                Failed{error.line && ` on line ${error.line}`}: {error.message}
              </p>
            )}
          </Fact>
        ))}
      </Facts>
      {!isRuled && (
        <Link
          href={workbenchHref({ target: { apiVersion, kind }, object: target }, scope)}
          prefetch={false}
          className={`${buttonClass()} mt-2`}
        >
          <Plus />
          Write a rule
        </Link>
      )}
    </>
  );
}
