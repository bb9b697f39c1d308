import { useQuery } from '@tanstack/react-query';
import clsx from 'clsx';
import { useEffect, useRef, type ReactNode } from 'react';
import { getJson, hasCode, urlOf } from '@/components/data/http';
import { useTopic } from '@/components/data/use-stream';
import { Button } from '@/components/ui/button';
import { countOf } from '@/components/ui/format';
import type {
  Component,
  Dependency,
  Requirements,
} from '@/lib/api/features/interpreter-operations';
import type { ObjectInterpretation } from '@/lib/api/features/interpreters';
import { isRecord, type KubeObject } from '@/lib/kube/object';
import { toYaml } from '@/lib/yaml/writer';
import { DependencyList } from './dependency-list';
import { Fact, Facts, Section } from './facts';
import { RuleCredits } from './rule-credits';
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
        {!interpretation && !error && <p className="animate-late text-muted">Running the rules…</p>}
        {error && !isGone && (
          <div className="mt-1 flex items-center gap-2">
            <p className="flex-1 wrap-anywhere">The rules could not be run. {error.message}</p>
            <Button onClick={retry}>Try again</Button>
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
            <Fact title="Desired">{replicas}</Fact>
            {requests && <Fact title="Per replica">{requests}</Fact>}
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

interface InterpretedParts {
  replicas: number | undefined;
  /** The resource requests of one replica. */
  requests: string;
  components: Component[];
  dependencies: Dependency[];
  status: object | undefined;
}

function requestsText(requirements: Requirements | null | undefined): string {
  const amounts = Object.entries(requirements?.resourceRequest ?? {});
  return amounts.map((pair) => pair.join(' ')).join(', ');
}

/**
 * The server has checked each result against its operation's type. Only the status can have any
 * shape.
 */
function partsOf({ operations }: ObjectInterpretation): InterpretedParts {
  const { replica, requires } = operations.InterpretReplica?.results ?? {};
  const status = operations.InterpretStatus?.results?.status;
  return {
    replicas: typeof replica === 'number' ? replica : undefined,
    requests: requestsText(requires as Requirements | null | undefined),
    components: (operations.InterpretComponent?.results?.components ?? []) as Component[],
    dependencies: (operations.InterpretDependency?.results?.dependencies ?? []) as Dependency[],
    status: isRecord(status) && Object.keys(status).length > 0 ? status : undefined,
  };
}

interface LiveInterpretation {
  /** The last successful response. It is kept when a later request fails. */
  interpretation: ObjectInterpretation | undefined;
  error: Error | null;
  retry: () => void;
}

/** Interprets an object, and does so again when it or a rule for its kind changes. */
function useInterpretation(target: Target, { metadata }: KubeObject): LiveInterpretation {
  const list = useTopic('interpreters', {}).value;
  const url = urlOf('/api/interpret/object', { ...target });
  const { data, error, isFetching, refetch } = useQuery({
    queryKey: ['interpretation', url],
    queryFn: ({ signal }) => getJson<ObjectInterpretation>(url, signal),
    gcTime: 0,
  });

  const rules = list?.items
    .filter(({ kinds }) => kinds.includes(target.kind))
    .map(({ name, resourceVersion, suspended }) => [name, resourceVersion, suspended]);
  const wanted = JSON.stringify([metadata.uid, metadata.resourceVersion, list?.home.synced, rules]);
  const asked = useRef(wanted);

  // One request at a time, so that an object which changes quickly still gets an answer.
  useEffect(() => {
    if (wanted === asked.current || isFetching) return;
    asked.current = wanted;
    void refetch();
  }, [wanted, isFetching, refetch]);

  return { interpretation: data, error, retry: () => void refetch() };
}
