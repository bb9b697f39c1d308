import type {
  Component,
  Dependency,
  Requirements,
} from '@/lib/api/features/interpreter-operations';
import type { ObjectInterpretation } from '@/lib/api/features/interpreters';
import { isRecord } from '@/lib/kube/object';

export interface InterpretedParts {
  replicas: number | undefined;
  /** The resource requests of one replica. */
  requests: string;
  components: Component[];
  dependencies: Dependency[];
  status: object | undefined;
}

export function requestsText(requirements: Requirements | null | undefined): string {
  const amounts = Object.entries(requirements?.resourceRequest ?? {});
  return amounts.map((pair) => pair.join(' ')).join(', ');
}

/**
 * The server has checked each result against its operation's type. Only the status can have any
 * shape.
 */
export function partsOf({ operations }: ObjectInterpretation): InterpretedParts {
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
