import clsx from 'clsx';
import type { ReactNode } from 'react';
import { hasCode } from '@/components/data/http';
import { Button } from '@/components/ui/button';
import { countOf } from '@/components/ui/format';
import type { ObjectInterpretation } from '@/lib/api/features/interpreters';
import type { KubeObject } from '@/lib/kube/object';
import { toYaml } from '@/lib/yaml/writer';
import { DependencyList } from './dependency-list';
import { Fact, Facts, Section } from './facts';
import { partsOf, requestsText } from './interpreted-parts';
import { RuleCredits } from './rule-credits';
import { useInterpretation } from './use-interpretation';
import type { Target } from './use-live-object';

interface Props {
  target: Target;
  object: KubeObject;
}

/** Shows what the rules, or the native interpreter, return for the object. */
export default function InterpretationSections({ target, object }: Props): ReactNode {
  const { interpretation, error, retry } = useInterpretation(target, object);
  // The drawer already says that the object was deleted.
  const isGone = hasCode(error, 'not-found');
  if (isGone && !interpretation) return null;
  return (
    <div className={clsx(error && 'not-current')}>
      {interpretation && <Findings target={target} interpretation={interpretation} />}
      <Section key={interpretation ? 'answer' : 'no answer'} title="Rules">
        {interpretation && (
          <RuleCredits target={target} object={object} interpretation={interpretation} />
        )}
        {!interpretation && !error && <p className="animate-late text-muted">Asking the rules…</p>}
        {error && !isGone && (
          <div className="mt-1 flex items-center gap-2">
            <p className="flex-1 wrap-anywhere">The rules gave no answer. {error.message}</p>
            <Button onClick={retry}>Ask again</Button>
          </div>
        )}
      </Section>
    </div>
  );
}

function Findings({
  target,
  interpretation,
}: {
  target: Target;
  interpretation: ObjectInterpretation;
}) {
  const { replicas, requests, components, dependencies, status } = partsOf(interpretation);
  const isStatusRuled = Boolean(interpretation.operations.InterpretStatus?.rules.length);
  return (
    <>
      {replicas !== undefined && (
        <Section title="Replicas">
          <Facts>
            <Fact title="Wanted">{replicas}</Fact>
            {requests && <Fact title="Each requests">{requests}</Fact>}
          </Facts>
        </Section>
      )}
      {components.length > 0 && (
        <Section title="Components">
          <Facts>
            {components.map((component, index) => {
              const each = requestsText(component.replicaRequirements);
              return (
                <Fact key={index} title={component.name}>
                  {countOf(component.replicas ?? 0, 'replica')}
                  {each && <span className="text-muted">, each {each}</span>}
                </Fact>
              );
            })}
          </Facts>
        </Section>
      )}
      {dependencies.length > 0 && (
        <Section title="Dependencies">
          <DependencyList dependencies={dependencies} owner={target} />
        </Section>
      )}
      {status && (
        // Without a rule this is usually the entire status, which is long, so it starts collapsed.
        <details open={isStatusRuled} className="border-t px-4 py-3">
          <summary className="text-xs font-medium text-faint">Reflected status</summary>
          <pre className="mt-2 text-xs wrap-anywhere whitespace-pre-wrap">{toYaml(status)}</pre>
        </details>
      )}
    </>
  );
}
