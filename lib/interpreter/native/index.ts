import type { Inputs, Operation, Results } from '@/lib/api/features/interpreter-operations';
import type { Target } from '@/lib/api/features/rule';
import { Field } from './field';
import { NATIVE_KINDS, type NativeKind } from './kinds';
import { reflectWhole } from './reflect';

type Answer = (object: Field, inputs: Inputs) => Results;

const ANSWERS: Record<Operation, (kind: NativeKind) => Answer | undefined> = {
  Retain({ retain }) {
    if (!retain) return undefined;
    return (desired, { observed }) => ({
      retained: retain(desired, new Field(observed, 'observed')),
    });
  },
  InterpretReplica: ({ replicas }) => replicas,
  InterpretComponent: () => undefined,
  ReviseReplica({ revise }) {
    if (!revise) return undefined;
    return (object, { replicas = 0 }) => ({ revised: revise(object, replicas) });
  },
  InterpretStatus({ reflect = reflectWhole }) {
    return (object) => ({ status: reflect(object) });
  },
  AggregateStatus({ aggregate }) {
    if (!aggregate) return undefined;
    return (object, { statusItems }) => {
      const status = aggregate(object, new Field(statusItems, 'statusItems').items());
      return { aggregatedStatus: { ...object.record(), ...(status && { status }) } };
    };
  },
  InterpretHealth({ healthy }) {
    return healthy && ((object) => ({ healthy: healthy(object) }));
  },
  InterpretDependency({ dependencies }) {
    return dependencies && ((object) => ({ dependencies: dependencies(object) }));
  },
};

/**
 * Karmada's built-in answer to an operation, if it has one for this kind. It never changes its
 * inputs, though its results share parts with them. It throws for a field of the wrong type.
 */
export function nativeOperation(
  operation: Operation,
  { apiVersion, kind }: Target,
): ((inputs: Inputs) => Results) | undefined {
  const answer = ANSWERS[operation](NATIVE_KINDS[`${apiVersion} ${kind}`] ?? {});
  return answer && ((inputs) => answer(new Field(inputs.object), inputs));
}
